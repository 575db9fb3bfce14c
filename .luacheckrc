std = "lua54"
max_line_length = 120
files["editor"] = { unused_args = false, ignore = { "241" } } -- stubs have no bodies
