"""`vln data`: checking a dataset, taking its pictures, and making a small one to try things on."""
