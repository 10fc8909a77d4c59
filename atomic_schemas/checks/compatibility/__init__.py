"""Whether one schema accepts all that another gives, and how schemas have changed since a snapshot."""
