"""Many runs: sweeps, calibration, replication and the command line."""
