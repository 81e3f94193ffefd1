"""The parts of `AsyncSession` that only read: its queries, its space and its display."""
