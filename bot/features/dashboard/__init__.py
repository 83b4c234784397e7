"""The figures that workers publish and the dashboard shows."""
