"""Sweeps. A `plan` is cut into `jobs`, which `workers` run and the `store` keeps; `driver` joins them up."""
