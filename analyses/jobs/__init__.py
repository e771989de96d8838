"""Running work away from the request: the job row (ledger), its watcher (supervisor) and its process (child)."""
