-- The `ks` that recipes, modules, strategies and metrics require.
return require("kscript.api")
