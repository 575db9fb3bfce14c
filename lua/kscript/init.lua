-- What require("kscript") gives to recipes, modules, strategies and metrics.
return require("kscript.api")
