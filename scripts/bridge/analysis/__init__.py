"""Works out what a Triton kernel does with its arguments, from its source."""
