"""Running pipelines on drawn data: the tasks that workers are sent."""
