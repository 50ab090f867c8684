"""The course as files: building, handing out, grading and exporting the notebooks."""
