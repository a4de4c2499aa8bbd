"""Seeded networks of ordinary layers. `export_seeds.py` writes them."""
