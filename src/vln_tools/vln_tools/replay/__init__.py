"""`vln replay`, and playing a bag into live nodes."""
