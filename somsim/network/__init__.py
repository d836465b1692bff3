"""The trained network: its layout, mapping and file formats."""
