---@meta kscript.core
-- The functions that core/bind gives to the library. They raise errors as plain strings.

---@class ks.RawBuffer
---@field view fun(self, dtype: string, shape: integer[], strides: integer[]?, byte_offset: integer?): ks.RawBuffer
---@field get fun(self, ...: integer): number
---@field set fun(self, ...: number|boolean)
---@field layout fun(self): { dtype: string, count: integer, on_host: boolean, shape: integer[], strides: integer[] }
---@field address fun(self): integer
---@field close fun(self)

---@class ks.RawProgram
---@field find fun(self, symbol: string): ks.RawFunction
---@field set fun(self, symbol: string, bytes: string)
---@field close fun(self)

---@class ks.RawLibrary
---@field find fun(self, symbol: string): ks.RawHostFunction
---@field close fun(self)

---@class ks.RawHostFunction

---@class ks.RawFunction
---@field facts fun(self): { regs: integer, local_bytes: integer, shared: integer, max_threads: integer }
---@field blocks_per_sm fun(self, threads: integer, shared: integer?): integer

---Compares outputs after launches and resets them, on the GPU and without waiting; see core/gpu/review.h.
---@class ks.Review
---@field queue fun(self) reviews the launch that was queued last
---@field reset fun(self) only resets the outputs
---@field take_wrong fun(self): ks.WrongLaunches? waits; those found since it was last asked

---@class ks.ReviewedOutput: ks.Tolerance
---@field live ks.RawBuffer
---@field expected? ks.RawBuffer with the same layout; without it, nothing is compared
---@field pristine? ks.RawBuffer what it is reset to; without it, `poison`
---@field allowed? integer mismatches

---@class ks.WrongLaunches
---@field launches integer
---@field output integer the position of an output that the first of them got wrong
---@field mismatches integer
---@field unwritten integer

---@class ks.Stream
---@field synchronize fun(self)
---@field wait fun(self, event: ks.Event)
---@field capture fun(self, work: fun()): ks.Graph
---@field close fun(self)

---@class ks.Event
---@field record fun(self, stream: ks.Stream?): ks.Event
---@field synchronize fun(self)
---@field us_since fun(self, start: ks.Event): number
---@field close fun(self)

---@class ks.Graph
---@field launch fun(self, stream: ks.Stream?)
---@field close fun(self)

---@class ks.Model
---@field add fun(self, features: number[]): integer
---@field learn fun(self, points: integer[], values: number[])
---@field choose fun(self, points: integer[], values: number[], among: integer[], count: integer): integer[], number
---@field close fun(self)

---@class ks.Editor
---@field read fun(self, prompt: string, complete: (fun(typed: string): string?, string?)?): string?
---@field remember fun(self, text: string)
---@field close fun(self)

---@class ks.Database
---@field run fun(self, statement: string, ...: string|number|nil): table[], integer its rows, and how many it changed
---@field close fun(self)

---Called ten times a second, from inside the running code. It returns whether to call it again at the next
---instruction that is the user's.
---@alias ks.Watcher fun(in_library: boolean): boolean

---@class ks.Core
---@field database fun(uri: string): ks.Database
---@field editor fun(lines_kept: integer): ks.Editor
---@field interrupt_lines fun(at_terminal: boolean) from now on, Ctrl-C raises an error inside `run_line`
---@field run_line fun(line: fun(), handler: fun(failure: any): any): boolean, any as xpcall
---@field forget_interrupt fun(): boolean whether there was one
---@field restart fun(): nil, string starts the program again; returns only if that fails
---@field stdout_failed fun(): boolean
---@field model fun(weights: number[]): ks.Model
---@field gunzip fun(bytes: string, limit: integer): string
---@field hash fun(bytes: string): string 128 bits, in hex
---@field embedded fun(prefix: string): table<string, string> the built-in files, by the rest of their names
---@field defer_interrupts fun(defer: boolean): boolean whether they were deferred before
---@field watch fun(watcher: ks.Watcher?) nil ends that
---@field interrupted fun(): boolean
---@field survive_broken_pipes fun()
---@field die_with_parent fun(parent: integer)
---@field keep_freed_memory fun()
---@field driver_version fun(): integer? 1000 * major + 10 * minor, of CUDA; it touches no GPU
---@field device_count fun(): integer
---@field device_properties fun(index: integer): ks.Device
---@field device_open fun(index: integer)
---@field load_support fun(cubin: string) one of those with kscript's own kernels
---@field synchronize fun()
---@field free_memory fun(): integer
---@field buffer fun(dtype: string, shape: integer[], strides: integer[]?, on_host: boolean?): ks.RawBuffer
---@field isolated_buffer fun(dtype: string, shape: integer[]): ks.RawBuffer with nothing mapped near it
---@field isolation_page fun(): integer? what the bytes of such a buffer are a multiple of, if this GPU can make one
---@field review fun(outputs: ks.ReviewedOutput[], overlaps: boolean): ks.Review
---@field spoil_shared fun(byte: integer)
---@field fill_regions fun(memory: ks.RawBuffer, regions: ks.RawBuffer, longest: integer, with: integer|ks.RawBuffer)
---@field sketch fun(actual: ks.RawBuffer, expected: ks.RawBuffer, tolerance: ks.Tolerance): number[]
---@field encode fun(dtype: string, value: number|boolean): integer
---@field fill fun(buffer: ks.RawBuffer, fill: ks.Fill, seed: integer?, origin: integer?)
---@field copy fun(to: ks.RawBuffer, from: ks.RawBuffer)
---@field read fun(buffer: ks.RawBuffer): string
---@field write fun(buffer: ks.RawBuffer, bytes: string)
---@field compare fun(actual: ks.RawBuffer, expected: ks.RawBuffer, tolerance: ks.Tolerance): ks.Comparison
---@field summarize fun(buffer: ks.RawBuffer, options: { poison: integer? }): ks.Summary
---@field tensor_map fun(buffer: ks.RawBuffer, box: integer[], swizzle: integer?): string
---@field texture fun(buffer: ks.RawBuffer, sampling: ks.Sampling): { close: fun() }, string and its bytes
---@field load_library fun(bytes: string): ks.RawLibrary
---@field open_nvrtc fun(path: string, builtins: string?): integer 100 * major + minor
---@field compile ks.RawCompile
---@field load fun(code: string): ks.RawProgram
---@field launch fun(launch: table, stream: ks.Stream?)
---@field stream fun(): ks.Stream
---@field event fun(): ks.Event
---@field has_happened fun(event: ks.Event): boolean it does not wait
---@field queue_restores fun(restores: ks.RawBuffer[][], stream: ks.Stream?)
---@field most_accesses integer in the `history` of a timer's settings
---@field open_cupti fun(path: string)
---@field start_monitor fun()
---@field time fun(launches: table[], restores: ks.RawBuffer[][], settings: table, review: ks.Review?): table
---@field counters ks.RawCounters
---@field set_profiling fun(on: boolean) cuProfilerStart or cuProfilerStop
---@field demangle fun(symbol: string): string
---@field signal_for_child fun(): integer? the one that interrupted this process, unless a child has had it too
---@field median fun(values: number[]): number, number, number and its 95% interval
---@field tick_us number the step of the GPU's timestamps
local core = {}

---Takes a name, the source, the headers' names, their texts, the options and the name expressions.
---@alias ks.RawCompile fun(name: string, source: string, ...: string[]): table

---Takes the launches, the restores, the settings, the metrics' names and CUPTI's path. Returns each metric's value; or
---nil, the reason, "failed", "denied" or "unknown", and the name that is unknown.
---@alias ks.RawCounters fun(...: any): table<string, number>?, string, string, string

---@class ks.Comparison
---@field mismatches integer
---@field unwritten integer
---@field first? integer the first element of either kind, in row-major order

---@class ks.Summary
---@field poisoned integer
---@field nonfinite integer
---@field nonzero integer
---@field uniform boolean
---@field digest integer changes with any bit of any element
---@field scale number the geometric mean of the magnitudes that are finite and not zero
---@field written? integer

return core
