"""The legacy form of each op, by family. An op that is not registered here is refused."""
