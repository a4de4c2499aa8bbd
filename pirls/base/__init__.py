"""What knows nothing of PIR."""
