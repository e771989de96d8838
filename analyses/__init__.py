"""The Django app: uploads, analyses, the jobs that run them and the pages that show them."""
