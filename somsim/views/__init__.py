"""What people see. Views read snapshots and results, and never compute results."""
