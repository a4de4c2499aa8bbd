"""How each op becomes nodes. The target declares the forms that reach these functions."""
