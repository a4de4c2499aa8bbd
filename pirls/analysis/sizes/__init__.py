"""Named sizes: every dim as an expression in the inputs' dynamic dims, and the rules that those must obey."""
