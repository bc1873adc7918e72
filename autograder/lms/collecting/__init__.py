"""Getting students' files out of a download and into memory. Kept free of imports, so that `files` loads quickly."""
