"""Where signals come from: tables, scaling, rows and the seeded stream."""
