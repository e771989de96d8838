"""The pages. Each turns a request into a call on `services`, and its answer into a response."""
