"""Many calls to a judge within a budget, with no database: retries, the throttle, threads and the spool."""
