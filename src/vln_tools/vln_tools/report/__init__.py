"""`vln report`: flights and evaluations as one page that needs nothing else."""
