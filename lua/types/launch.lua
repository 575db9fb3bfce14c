---@meta
-- The plain data that a config is lowered to. It is all that workers get, and what keys hash.

---A buffer argument.
---@class ks.View: ks.Layout
---@field storage integer
---@field name string
---@field role "input"|"output"|"inout"|"scratch"
---@field fill? ks.Fill
---@field partial? boolean an output that the kernel need not write all of
---@field tolerance? ks.Tolerance
---@field expected? string the hash of its correct contents

---What a GPU worker holds for a kernel, whatever the config.
---@class ks.Setup
---@field storages integer[] sizes in bytes
---@field views ks.View[]
---@field check "default"|"reference"|"off"
---@field positive? boolean fill with positive values from the start
---@field reads_nothing? boolean so an output that is all one value says nothing against the inputs

---Bytes that a kernel before this one reads or writes: some of an argument, or else memory that this one does not use.
---@alias ks.Access { argument: string?, offset: integer?, bytes: integer, is_written: boolean }

---What a program does just before a launch: a list of accesses for each earlier kernel, the latest first.
---@alias ks.History ks.Access[][]

---One of: a scalar's bytes in hex; a pointer; a tensor map or a texture of one; an array of pointers; a struct.
---@class ks.Param
---@field hex? string
---@field pointer? ks.View
---@field is_descriptor? boolean of a pointer that Triton takes as a tensor descriptor
---@field box? integer[]
---@field swizzle? integer
---@field texture? ks.Sampling
---@field pointers? ks.Param[]
---@field fields? { offset: integer, value: ks.Param }[]
---@field size? integer

---@class ks.Step
---@field program integer which of the plan's builds
---@field symbol string
---@field grid? integer[] absent for a host function, as is the block
---@field block? integer[]
---@field shared integer
---@field cluster? integer[]
---@field cooperative? boolean
---@field params ks.Param[]

---@class ks.Launch
---@field steps ks.Step[]
---@field is_host? boolean its program is a shared library, and its one step calls a function there
---@field setup? ks.Step such a call, made once when it is loaded
---@field scratch { storages: integer[], views: ks.View[] }
---@field constants { program: integer, symbol: string, value: ks.Param }[]

---Another compiler's build of what has failed to compile, and what to tell the user if that one works.
---@alias ks.SecondOpinion { build: ks.Build, hint: string }

---How to build one config, and how to launch what is built.
---@class ks.Plan
---@field builds ks.Build[]
---@field lower fun(facts: ks.Facts[]): ks.Launch
---@field outline fun(): table plain data that, with the builds, decides the launch
---@field warnings? fun(facts: ks.Facts[]): string[] about a config that has compiled
---@field second_opinion? fun(failure: ks.Facts): ks.SecondOpinion?
---@field explain? fun(failure: ks.Facts): string? adds to a compile error; may raise a module error
