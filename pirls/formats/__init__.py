"""The files that other runtimes read: a schema and a lowering for each. Nothing here names a runtime."""
