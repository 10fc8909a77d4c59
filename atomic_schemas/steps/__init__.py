"""One step of a flow: the exchange of a request and its response with a model."""
