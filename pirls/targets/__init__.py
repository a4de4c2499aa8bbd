"""What each runtime takes, and the rewrites that lead there."""
