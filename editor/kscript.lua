---@meta kscript
-- kscript's API, for editors that use lua-language-server. help() in the REPL prints these comments too.

---@alias ks.Value integer|number|string|boolean
---@alias ks.Config table<string, ks.Value>
---@alias ks.Shape table<string, any>
---@alias ks.Dtype "f64"|"f32"|"f16"|"bf16"|"f8e4m3"|"f8e5m2"|"i64"|"i32"|"i16"|"i8"|"u64"|"u32"|"u16"|"u8"|"bool"
---@alias ks.Fill number|boolean|number[]|string|fun(...: integer): number
---@alias ks.Columns (string|ks.Column|(string|ks.Column)[])[]
---@alias ks.Size integer|integer[]

---One of a recipe's own options, as { "--name", "what it does", ... }.
---@class ks.Option
---@field type? "flag"|"string"|"number"|"integer" # string by default
---@field choices? string[] # the values that it takes
---@field default? any # its value when it is not given
---@field min? number # the least number that it takes
---@field many? boolean # it can be repeated, and makes a list
---@field value? string # what the help calls its value
---@field writes? boolean # it names a file to write, which is refused at once if that cannot be done
---@field kind? string # with writes, the only kind of file that it may replace, such as "csv" or "chrome"

---What a recipe's command line is, beside its own options.
---@class ks.Usage
---@field about? string # a line for the help
---@field arguments? string[] # what the help calls the modules, and what they are; {} for none
---@field without? string[] # the shared options to leave out
---@field only? string[] # or those to keep
---@field command? string # a command must follow --; this is an example of the arguments
---@field format? string # the format of what --json writes; a file with another is refused at once

---A column of ks.table.
---@class ks.Column
---@field title string # its heading
---@field value fun(row: any): any # a row's cell; nil leaves it empty
---@field format? string # for a number, as string.format takes it
---@field priority? number # a narrow terminal leaves out the lowest first; 50 by default, and 100 stays
---@field colour? fun(row: any): string? # "red", "yellow" or "green" for its cell on a terminal
---@field field? string # the standard column that a terminal treats it as, such as "config"

---Which rows of ks.table share one line on a terminal.
---@class ks.Fold
---@field when fun(row: any): any # whether a row is folded
---@field line fun(rows: any[]): string # what is said in place of the folded rows

---The options of ks.table.
---@class ks.TableOptions
---@field whole? boolean # give what a pipe gets, even on a terminal
---@field fold? ks.Fold|false # which rows share one line on a terminal; with it, verdicts keep their order

---A GPU.
---@class ks.Device
---@field index integer # as CUDA numbers it
---@field name string # such as "NVIDIA H200"
---@field arch string # such as "sm_90"
---@field pci_bus_id string # its place on the bus
---@field driver_version integer # 1000 * major + 10 * minor, of CUDA
---@field memory integer # bytes
---@field l2_bytes integer # the size of L2
---@field peak_gbps number # of its memory, in theory
---@field clock_khz integer # of its SMs, at most
---@field sm_count integer # multiprocessors
---@field warp_size integer # threads
---@field max_threads_per_block integer # threads
---@field max_threads_per_sm integer # threads that can be resident
---@field registers_per_sm integer # of 32 bits
---@field max_shared_per_block integer # bytes
---@field shared_per_sm integer # bytes

---What is known about one config. It is read-only.
---@class ks.Result
---@field config ks.Config # its params' values
---@field status string # ok, compiled, compile_error, launch_error, wrong_result, crash or timeout
---@field message? string # why it failed, in full
---@field origin "measured"|"store"|"recording" # where its time is from
---@field time_us? number # the median
---@field interval_us? number[] # holds the true median with 95% confidence; with less, if it is of under 6 rounds
---@field samples? integer # how many launches were timed
---@field timer? string # cupti, events or batch
---@field device? integer # the GPU that it is from, in a run with several
---@field flags string[] # such as noisy or throttled
---@field score number # the time, or what the objective returns; math.huge for a failure
---@field gb? number # the kernel's bytes, in GB
---@field gbps? number # those over its time
---@field tflops? number # the kernel's flops over its time
---@field regs? integer # registers a thread
---@field spills? integer # bytes spilled
---@field shared? integer # bytes of static and dynamic shared memory
---@field same_as? ks.Config # the config whose measurement it shares
---@field parts? ks.Result[] # in a search over a group, each kernel's result
---@field [string] any # the fields of the metrics that were asked for

---A field that a metric adds to results.
---@class ks.MetricField
---@field name string # in results and files
---@field title? string # heads its column
---@field format? string # such as "%.1f"
---@field over_rounds? "median"|"mean"|"sum"|"min"|"max" # how the final rounds' values combine
---@field higher_is_better? boolean # for --objective

---What a metric's file returns: its fields, and one of the two functions.
---@class ks.Metric
---@field fields ks.MetricField[] # what it adds to results
---@field measure? fun(launch: ks.MetricLaunch): table<string, number> # in the GPU worker
---@field derive? fun(result: ks.Result, kernel: ks.Kernel): table<string, number> # from a result's other fields

---A config that has passed its checks and been timed, for a metric to measure.
---@class ks.MetricLaunch
---@field time_us number # its time
---@field steps { grid: integer[], block: integer[], shared: integer }[] # the kernels that one call launches
local MetricLaunch = {}

---Keeps the GPU busy with calls, back to back, and calls `watch` again and again meanwhile.
---@param seconds number
---@param watch? fun(): boolean? true ends the calls early
---@return integer calls
---@return number seconds # that they took
function MetricLaunch:repeat_for(seconds, watch) end

---Reads hardware counters: the usual four, or these.
---@param names? string[]
---@return table<string, number>
function MetricLaunch:counters(names) end

---What ks.time measured.
---@class ks.Timed
---@field time_us number # the median
---@field interval_us number[] # holds the true median with 95% confidence
---@field samples integer # how many launches were timed
---@field timer "cupti"|"events"|"batch" # where the times are from
---@field flags string[] # such as noisy or throttled
---@field fallback? string # why CUPTI was not used

---The least time that a kernel's bytes, or its flops, can take.
---@class ks.Limit
---@field time_us number # of one call
---@field interval_us? number[] # of a floor
---@field gbps? number # of a floor
---@field tflops? number # of a ceiling
---@field unit? string # of a ceiling: the type that it multiplies

---The sizes that one name in a shape can have.
---@class ks.Range
---@field min integer # the least
---@field max integer # the most
---@field step? integer # each is a multiple of this
---@field sizes? integer[] # of a kernel's range: its ends and its hints, in order

---A row of a dispatch table.
---@class ks.Path
---@field ranges table<string, ks.Range> # the sizes that it is for
---@field config ks.Config # the one to launch

---A kernel's pick, and how it compares with the default.
---@class ks.Verdict
---@field kernel ks.Kernel # whose it is
---@field outcome string # better, tie, default, no default, failed or not run
---@field default? ks.Config # the config in use
---@field pick? ks.Config # the one to use
---@field default_us? number # the default's time
---@field pick_us? number # the pick's time
---@field speedup? number # the first over the second
---@field tried integer # how many configs
---@field left? string # why a recipe's rule had nothing but its default tried
---@field same_as? string # the kernel whose times it shares, as they differ only in their names
---@field dispatch? ks.Path[] # its kernel's table, if its sizes vary
---@field compiler? string # of CUDA C++: the one that built the finalists
---@field pin? table # how an export recognizes the launches of a Triton kernel
---@field rounds integer # how often the finalists were timed again
---@field device? { name: string, arch: string? } # where the times are from
---@field result? ks.Result # the pick's
---@field results ks.Result[] # the default's and the finalists'

---What a search came to.
---@class ks.Searched
---@field results ks.Result[] # in the order they were first asked for
---@field best? ks.Result # the one with the lowest score
---@field ended string # done, budget, patience, time limit, space used up, nothing new, stopped or error
---@field reason? string # what the patience function gave as its reason, if that ended it
---@field seconds number # the strategy's own

---How to search.
---@class ks.SearchOptions
---@field budget? number # the most configs to try
---@field seed? integer # for the strategy's random numbers
---@field options? table # the strategy's settings
---@field space? "listed"|"full" # as for --space
---@field floor? number # the least score to expect, which the strategy is told
---@field like? ks.Kernel[] # other kernels of the run, whose best configs can be hints
---@field patience? fun(best: ks.Result): number, string? # how many configs in a row may gain nothing, and why

---What a search of one of Inductor's kernels can win. Each time is for all the calls.
---@class ks.Stake
---@field time_us number # the kernel's, with the best config so far
---@field floor_us number # the least that it can take; 0 if that is not known
---@field total_us number # the sum of all the kernels' floors
---@field kernels integer # how many those are

---How ks.tune searches and picks.
---@class ks.TuneOptions
---@field patience? fun(stake: ks.Stake): number, string? # the rule for Inductor's kernels
---@field strategy? string|fun(search: ks.Search) # for every kernel, in place of the rule
---@field search? ks.SearchOptions # for each search
---@field finalists? integer # the most configs to time again, besides the default
---@field rounds? integer # how many turns each of those gets

---A set of configs.
---@class ks.Space
---@field axes { name: string, values: ks.Value[] }[] # one for each param, sorted by name
---@field combinations number # the size of their product
local Space = {}

---How many configs are valid.
---@return integer
function Space:size() end

---All its configs, up to 100,000.
---@return ks.Config[]
function Space:list() end

---An iterator over its configs.
---@return fun(): ks.Config?
function Space:each() end

---Its first config.
---@return ks.Config
function Space:first() end

---Distinct configs, drawn uniformly.
---@param count integer
---@param seed? integer|ks.Random
---@param tries? integer # the most draws in a space that is too large to walk
---@return ks.Config[]
function Space:sample(count, seed, tries) end

---Whether it is small enough to try every combination.
---@return boolean
function Space:is_walkable() end

---The configs that are up to `radius` values away along one axis; with `all`, along several at once.
---@param config ks.Config
---@param options? { axis: string?, all: boolean?, radius: integer? }
---@return ks.Config[]
function Space:neighbours(config, options) end

---A key that is the same only for equal configs.
---@param config ks.Config
---@return integer|string
function Space:id(config) end

---A copy that you can change.
---@param config ks.Config
---@return ks.Config
function Space:canonical(config) end

---Whether it is in the space.
---@param config ks.Config
---@return boolean
function Space:contains(config) end

---Why it is not in the space.
---@param config ks.Config
---@return string?
function Space:why_invalid(config) end

---The older name of why_invalid.
---@param config ks.Config
---@return string?
function Space:objection(config) end

---A module's kernel. It is read-only.
---@class ks.Kernel
---@field name string # names can repeat
---@field key string # a hash of its source
---@field shape ks.Shape # its sizes
---@field ranges? table<string, ks.Range> # of the sizes that vary, if any do
---@field space ks.Space # its configs
---@field default ks.Config # the one in use; a recording may have none
---@field candidates ks.Config[] # those that a sweep times
---@field bytes? number # moved by one call
---@field bytes_read? number # the part that is read
---@field bytes_written? number # the part that is written
---@field bytes_upper_bound? boolean # it may move fewer
---@field flops? number # of one call
---@field calls integer # how often the model launches it; with a capture or a trace, how often it did
---@field in_model_us? number # with a trace, the time of one call there
---@field modules { path: string, name: string, calls: integer, positions: integer[]? }[] # that launch it
---@field meta table<string, any> # its category, its source's path, its compiler, its job and Inductor's metadata
---@field unsupported? string # why it cannot run
---@field verdict? ks.Verdict # of a recording: what the run that made it chose
local Kernel = {}

---The same kernel with some sizes changed.
---@param shape ks.Shape
---@return ks.Kernel
function Kernel:at(shape) end

---The text that is compiled, and the file that holds it.
---@return string text
---@return string path
function Kernel:source() end

---Allocates and fills its arguments in this process.
---@return ks.Arguments
function Kernel:arguments() end

---Queues one launch in this process.
---@param args ks.Arguments
---@param config? ks.Config
function Kernel:call(args, config) end

---A kernel's buffers and scalars, by position and by name.
---@class ks.Arguments: { [any]: any }
local Arguments = {}

---Puts the first contents back.
function Arguments:reset() end

---Frees them.
function Arguments:close() end

---Compiles, checks and times configs in worker processes, so a fault costs one config.
---@class ks.Runner
local Runner = {}

---Runs the function for all the kernels, or groups of them, side by side.
---@generic K: ks.Kernel|ks.Kernel[]
---@param kernels K[]
---@param work fun(kernel: K)
function Runner:each(kernels, work) end

---Compiles, checks and times the configs.
---@param kernel ks.Kernel
---@param configs ks.Config[]
---@param options? { fresh: boolean?, give_up: number?, stored: boolean? }
---@return ks.Result[] # in the order asked; nil if the run was stopped
function Runner:measure(kernel, configs, options) end

---Times the configs in turns, so that drift falls on all alike.
---With `shape`, that is at other sizes, or is found in the store, and is no part of the report.
---@param kernel ks.Kernel
---@param configs ks.Config[]
---@param options? { rounds: integer?, shape: ks.Shape? }
---@return ks.Result[]
function Runner:time_interleaved(kernel, configs, options) end

---Why a config cannot serve these ranges: it must be valid all over them, and pass its check at their ends.
---@param kernel ks.Kernel
---@param config ks.Config
---@param ranges table<string, ks.Range>
---@return string?
function Runner:why_invalid(kernel, config, ranges) end

---Gives a tuned family its dispatch table, and returns that with neighbours of one config joined.
---@param kernels ks.Kernel[]
---@param paths ks.Path[]
---@return ks.Path[]
function Runner:dispatch(kernels, paths) end

---Times a kernel that only moves as many bytes.
---@param kernel ks.Kernel
---@return ks.Limit?
function Runner:floor(kernel) end

---Times a kernel that only multiplies, scaled to this one's flops.
---@param kernel ks.Kernel
---@return ks.Limit?
function Runner:ceiling(kernel) end

---The PTX of a config, or of the default.
---@param kernel ks.Kernel
---@param config? ks.Config
---@return string
function Runner:ptx(kernel, config) end

---Its machine code, from nvdisasm.
---@param kernel ks.Kernel
---@param config? ks.Config
---@return string
function Runner:sass(kernel, config) end

---Runs it once, unchecked, and returns what it wrote, as host arrays.
---@param kernel ks.Kernel
---@param config? ks.Config
---@return ks.Buffer[]
function Runner:outputs(kernel, config) end

---Reads hardware counters for a config, or the default: the usual four, or these.
---@param kernel ks.Kernel
---@param config? ks.Config
---@param metrics? string[]
---@return table<string, number>? values
---@return string? reason # why there are none
function Runner:counters(kernel, config, metrics) end

---All its results so far, in the order they were first asked for.
---@param kernel ks.Kernel
---@return ks.Result[]
function Runner:results(kernel) end

---One config's result, if it has one.
---@param kernel ks.Kernel
---@param config ks.Config
---@return ks.Result?
function Runner:result(kernel, config) end

---The result of a search's pick, else the one with the lowest score.
---@param kernel ks.Kernel
---@return ks.Result?
function Runner:best(kernel) end

---Lines on how it was checked, and on what else qualifies its results.
---@param kernel ks.Kernel
---@return string[]
function Runner:notes(kernel) end

---Runs a strategy on a kernel or a group.
---@param kernel ks.Kernel|ks.Kernel[]
---@param strategy? string|fun(search: ks.Search)
---@param options? ks.SearchOptions
---@return ks.Searched
function Runner:search(kernel, strategy, options) end

---Times the best configs and the default again, and picks one.
---@param kernel ks.Kernel|ks.Kernel[]
---@param options? { finalists: integer?, rounds: integer? }
---@return ks.Verdict ...
function Runner:final_rounds(kernel, options) end

---The verdict of the final rounds; without them, a recording's own, or one by the times so far.
---@param kernel ks.Kernel
---@return ks.Verdict
function Runner:verdict(kernel) end

---The verdict of each.
---@param kernels ks.Kernel[]
---@return ks.Verdict[]
function Runner:verdicts(kernels) end

---For one of a job's variants, its baseline's best time over this one.
---@param kernel ks.Kernel
---@param time_us? number
---@return number?
function Runner:of_baseline(kernel, time_us) end

---Columns for a table of results: the fields that metrics have added, and a variant's share of its baseline.
---@param kernel? ks.Kernel # the one whose results they are
---@return ks.Column[]
function Runner:result_columns(kernel) end

---Columns for a table of verdicts: those fields and the objective's, of the default and of the pick.
---@return ks.Column[]
function Runner:verdict_columns() end

---Everything, in the form of the JSON file.
---@return table
function Runner:report() end

---The run's exit code.
---@return integer
function Runner:exit_code() end

---Ends the workers.
function Runner:close() end

---The older name of final_rounds.
---@param kernel ks.Kernel|ks.Kernel[]
---@param options? { finalists: integer?, rounds: integer? }
---@return ks.Verdict ...
function Runner:finish(kernel, options) end

---The older name of time_interleaved.
---@param kernel ks.Kernel
---@param configs ks.Config[]
---@param options? { rounds: integer? }
---@return ks.Result[]
function Runner:retime(kernel, configs, options) end

---The older form of time_interleaved with a `shape`.
---@param kernel ks.Kernel
---@param sizes ks.Shape
---@param configs ks.Config[]
---@param options? { rounds: integer? }
---@return ks.Result[]
function Runner:race(kernel, sizes, configs, options) end

---The older name of why_invalid.
---@param kernel ks.Kernel
---@param config ks.Config
---@param ranges table<string, ks.Range>
---@return string?
function Runner:objection(kernel, config, ranges) end

---@alias ks.StoreFilter { kernel: string?, gpu: string?, older_than: number? }

---A store of times and picks.
---@class ks.Store
---@field path string # of its file
local Store = {}

---A row for each kernel, shape and set of conditions.
---@param filter? ks.StoreFilter
---@return table[]
function Store:list(filter) end

---What it holds, in the form of a results file.
---@param filter? ks.StoreFilter
---@return table
function Store:report(filter) end

---Takes in another store, and returns how many measurements were new or later.
---@param path string
---@param filter? ks.StoreFilter
---@return integer
function Store:merge(path, filter) end

---Takes in recordings, whose times then give hints to searches, and returns how many measurements they had.
---@param kernels ks.Kernel[]
---@return integer
function Store:import(kernels) end

---Removes what the filter takes, or everything, and returns how many measurements that was.
---@param filter? ks.StoreFilter
---@return integer
function Store:prune(filter) end

---Seeded random numbers. rng(), rng(n) and rng(m, n) are as math.random.
---@class ks.Random
---@overload fun(m?: integer, n?: integer): any
local Random = {}

---One of the items.
---@generic T
---@param list T[]
---@return T
function Random:choice(list) end

---A new list of all the items, or of `count` of them, in random order.
---@generic T
---@param list T[]
---@param count? integer
---@return T[]
function Random:shuffle(list, count) end

---What a strategy is given.
---@class ks.Search
---@field kernel ks.Kernel # the one that is searched; of several that share a config, the first
---@field space ks.Space # the configs to choose from
---@field start ks.Config # the default, or else one that the seed picks
---@field listed ks.Config[] # those of a captured kernel's own @triton.autotune; else none
---@field floor? number # the least score to expect, if the recipe knows one
---@field rng ks.Random # seeded by --seed
---@field options table<string, ks.Value> # what --set gave
local Search = {}

---The defaults, with --set applied.
---@generic T: table
---@param defaults T
---@return T
function Search:settings(defaults) end

---A result for each config, in order.
---@param configs ks.Config[]
---@return ks.Result[]
function Search:measure(configs) end

---Up to `count` configs that are not measured yet, and did well on like kernels; the most promising first.
---@param count integer
---@return ks.Config[]
function Search:hints(count) end

---How many configs in a row the recipe lets gain nothing, if it has a rule; and how many have.
---@return number? patience
---@return integer fruitless
function Search:patience() end

---The result with the lowest score so far.
---@return ks.Result?
function Search:best() end

---All results so far.
---@return ks.Result[]
function Search:results() end

---What is left of the budget.
---@return number
function Search:remaining() end

---A Gaussian process.
---@class ks.Model
local Model = {}

---Adds a point, and returns its number.
---@param features number[]
---@return integer
function Model:add(features) end

---Moves the weights and the noise towards those that best explain the values.
---@param points integer[]
---@param values number[]
function Model:learn(points, values) end

---The candidates with the most expected improvement, and the first one's.
---@param points integer[]
---@param values number[]
---@param candidates integer[]
---@param count integer
---@return integer[] chosen
---@return number improvement
function Model:choose(points, values, candidates, count) end

---Frees it.
function Model:close() end

---Elements on the GPU, or on the host. Indices count from 0.
---@class ks.Buffer
---@field dtype ks.Dtype # of its elements
---@field shape integer[] # its sizes
---@field strides integer[] # in elements
---@field count integer # of its elements
---@field on_host boolean # whether it is an array
---@field name? string # of a kernel's argument
---@field role? string # of a kernel's argument: input, output or inout
local Buffer = {}

---One element.
---@param ... integer
---@return number
function Buffer:get(...) end

---Sets one element: its indices, then the value.
---@param ... number
function Buffer:set(...) end

---Its elements, in row-major order.
---@return number[]
function Buffer:list() end

---The same, as a string of bytes.
---@return string
function Buffer:bytes() end

---A dense copy on the host.
---@return ks.Buffer
function Buffer:download() end

---Copies in a buffer, a list or a string of bytes.
---@param data ks.Buffer|number[]|string
---@return ks.Buffer
function Buffer:upload(data) end

---Fills it with a number, { low, high }, a .npy file or a function's values; at random without one.
---@param fill? ks.Fill
---@param seed? integer
---@return ks.Buffer
function Buffer:fill(fill, seed) end

---Another view of the same memory.
---@param options { shape: integer[], strides: integer[]?, offset: integer?, dtype: ks.Dtype? }
---@return ks.Buffer
function Buffer:view(options) end

---Frees the memory, for all views of it.
function Buffer:close() end

---A value for a kernel's parameter: a module's buffer, a scalar, a struct, a tensor map and so on.
---@class ks.Argument
local Argument = {}

---Another view of a module's buffer.
---@param options { shape: integer[], strides: integer[]?, offset: integer?, role: string?, fill: ks.Fill? }
---@return ks.Argument
function Argument:view(options) end

---What ks.record makes: the fields of a struct that a buffer holds.
---@class ks.Record

---The options of a module's buffer.
---@class ks.BufferOptions
---@field strides? integer[] # in elements
---@field offset? integer # in elements
---@field fill? ks.Fill # a number, { low, high }, a .npy file or a function of the indices
---@field partial? boolean # an output that the kernel need not write all of

---One launch.
---@class ks.Launch
---@field grid? ks.Size # blocks; only a host function has none
---@field block? ks.Size # threads; Triton chooses its own
---@field args? (ks.Buffer|ks.Argument)[] # in a module, in place of the kernel's
---@field shared? integer # bytes of dynamic shared memory
---@field cluster? ks.Size # blocks in a cluster
---@field cooperative? boolean # a cooperative grid
---@field entry? string # in a module, in place of the kernel's
---@field stream? ks.Stream # in the direct API
---@field kernel? ks.Function # for ks.time

---A kernel of a module.lua.
---@class ks.Definition
---@field name string # also its C++ name, unless there is an entry
---@field source? string # the path of CUDA C++, PTX, a cubin or a Triton .py; only a job with variants may lack it
---@field compiler? "nvrtc"|"nvcc" # of CUDA C++
---@field host? boolean # the entry is a host function
---@field setup? string # a host function that is called before it, untimed
---@field variants? ks.Definition[] # several ways to do the job, each with a name and the keys in which it differs
---@field baseline? string # the variant that the others are held against
---@field launch? fun(c: table, s: ks.Shape, device: ks.Device, args: table): ks.Launch|ks.Launch[] # for a config
---@field shape? ks.Shape # named numbers, strings or booleans; or lists of them; or { min, max, hints, step }
---@field params? table<string, ks.Value[]> # the space's axes
---@field valid? fun(c: table, s: ks.Shape): any # whether a combination is in the space
---@field default? ks.Config|fun(s: ks.Shape): ks.Config # without it, the first valid config
---@field args? fun(s: ks.Shape): table # a value for each parameter
---@field entry? string|fun(c: table, s: ks.Shape): string # the C++ name
---@field defines? ks.Config|fun(c: table, s: ks.Shape): ks.Config # the macros; without it, each param is one
---@field constexprs? ks.Config|fun(s: ks.Shape): ks.Config # of a Triton kernel, those that are not tuned
---@field options? table|fun(c: table, s: ks.Shape): table # the compiler's
---@field arch? string|fun(c: table, s: ks.Shape): string # such as "sm_90a"
---@field constants? table|fun(s: ks.Shape, args: table): table # the values of __constant__ symbols
---@field bytes? number|fun(s: ks.Shape, c: table): number # moved by one call
---@field flops? number|fun(s: ks.Shape, c: table): number # of one call
---@field reference? table|string|fun(s: ks.Shape, args: table, c: table) # a kernel, a variant, .npy or .py files
---@field changes_answer? string[] # the params that change what it computes
---@field tolerance? table # rtol, atol and mismatches
---@field check? boolean # false times without checking

---Compiled code, in this process.
---@class ks.Program
---@field log string # the compiler's warnings
---@field ptx? string # its PTX
---@field cubin? string # its machine code
local Program = {}

---One of its kernels.
---@param name string
---@return ks.Function
function Program:kernel(name) end

---The names of its kernels.
---@return string[]
function Program:names() end

---Its machine code, from nvdisasm.
---@return string
function Program:sass() end

---Sets a __constant__ or __device__ variable.
---@param name string
---@param value ks.Buffer|ks.Argument
function Program:set(name, value) end

---Unloads it.
function Program:close() end

---A kernel of a program.
---@class ks.Function
---@field name string # as it was asked for
---@field regs integer # registers a thread
---@field spills? integer # bytes spilled
---@field shared integer # bytes of static shared memory
local Function = {}

---Queues it: { grid, block, args, shared, cluster, cooperative, stream }.
---@param launch ks.Launch
function Function:launch(launch) end

---The share of an SM's threads that can be resident, and the blocks for each SM.
---@param block ks.Size
---@param shared? integer
---@return number share
---@return integer blocks
function Function:occupancy(block, shared) end

---A CUDA stream.
---@class ks.Stream
local Stream = {}

---Waits for its work.
function Stream:synchronize() end

---Makes its later work wait for an event.
---@param event ks.Event
function Stream:wait(event) end

---Records the launches that the function makes on it.
---@param work fun()
---@return ks.Graph
function Stream:capture(work) end

---Frees it.
function Stream:close() end

---A CUDA event.
---@class ks.Event
local Event = {}

---Queues it, and returns it.
---@param stream? ks.Stream
---@return ks.Event
function Event:record(stream) end

---Waits for it.
function Event:synchronize() end

---Waits for it, and returns the microseconds since an earlier one.
---@param earlier ks.Event
---@return number
function Event:us_since(earlier) end

---Frees it.
function Event:close() end

---A CUDA graph.
---@class ks.Graph
local Graph = {}

---Queues it.
---@param stream? ks.Stream
function Graph:launch(stream) end

---Frees it.
function Graph:close() end

---Something that kscript looked for on this machine.
---@class ks.Part
---@field version? string # if it is known
---@field path? string # where it is
---@field problem? string # why it cannot be used
---@field limit? string # what it cannot do, though it works
---@field fix? string # what to install, where that depends on the machine
---@field passed_over? ks.Part[] # the others that were tried, each with its problem

---A parameter of a kernel or of its template, as the source writes it.
---@class ks.Declared
---@field name? string # unless it has none
---@field text string # its declaration
---@field is_type? boolean # of a template
---@field is_only_assigned? boolean # the body uses it only as name[...] = ...

---A number or a pointer in a struct, or an array of them. Nested structs are flattened.
---@class ks.Field
---@field name string # such as "shift.x"
---@field offset integer # in bytes
---@field size integer # bytes of one element
---@field count integer # of an array; otherwise 1
---@field dtype? ks.Dtype # absent for a union, bit fields or a tensor map
---@field is_pointer? boolean # its dtype is then u64

---A kernel's parameter.
---@class ks.SignatureParam: ks.Declared
---@field dtype? ks.Dtype # of the value, or of what it points to; absent unless it is all of one dtype
---@field fields ks.Field[] # of the value, or of what it points to
---@field is_struct boolean # the value is one, or what it points to is
---@field lanes integer # how many of those it holds, as a float4 holds 4
---@field size integer # bytes, of the value or of what it points to
---@field is_pointer boolean # or else a value
---@field is_const boolean # of a pointer
---@field is_pointer_array boolean # it points to pointers; the other fields are then of what those point to
---@field handle? "texture"|"surface" # it is such an object

---What a __global__ function takes.
---@class ks.Signature
---@field name string # with its namespaces
---@field template { name: string, value: ks.Value }[] # with the guessed values
---@field macros ks.Config # those that the source leaves to its user
---@field params ks.SignatureParam[] # in order
---@field compiler string # the one that the source needs
---@field problem? string # why the source does not compile

---Which of a timeline's work counts, and how it is sorted.
---@class ks.Selection
---@field whole? boolean # count autotuning too, and ignore cudaProfilerStart and cudaProfilerStop
---@field skip? number # leave out this many seconds from the first work
---@field category? fun(row: table): string? # a row's category, or nil to keep kscript's

---All that a traced command did on its GPUs.
---@class ks.Timeline
local Timeline = {}

---Its totals by kernel, by category and by GPU, in the form of a trace's JSON file.
---@param selection? ks.Selection
---@return table
function Timeline:summary(selection) end

---Writes a file that Perfetto opens.
---@param path string
---@param selection? ks.Selection
function Timeline:write_chrome(path, selection) end

---How to run a command.
---@class ks.ExecuteOptions
---@field environment? table<string, string> # more variables
---@field time_limit? number # seconds, after which it is interrupted
---@field trace? boolean|"on_request" # the second traces only from its first cudaProfilerStart
---@field collect? string # the folder that gets the Triton kernels which it launches
---@field input_bytes? number # with collect, how much of the integer arguments of Inductor's kernels to record
---@field jit_input_bytes? number # how much of the arguments of other Triton kernels; 256 MB by default
---@field autotune? boolean # with collect, let Triton's autotuner run
---@field picks? string|false # a Python file from export, to run it with; false runs it without any
---@field settings? string[] # of Inductor, each as NAME=VALUE
---@field compare_outputs? boolean # with picks, also run each picked kernel without its pick
---@field quiet? boolean # give it no input, and keep its output from the terminal

---What came of the picks and the settings that a command was given.
---@class ks.Changed
---@field settings table<string, any> # those that were asked for, by the picks' file too
---@field refused { name: string, reason: string }[] # settings that could not be changed
---@field applied string[] # picks
---@field missed { name: string, reason: string }[] # picks that no process applied
---@field outputs { kernel: string, argument: string, difference: number, launches: integer }[] # the greatest first
---@field uncompared { name: string, reason: string }[] # picked kernels with a launch that could not be compared

---What ks.time_in_turns is to compare.
---@class ks.TurnOptions
---@field before ks.ExecuteOptions # one way to run the command
---@field after ks.ExecuteOptions # the other
---@field rounds integer # the runs each way
---@field min_gain? number # a smaller share of the GPU time counts as the same
---@field give_up? fun(so_far: ks.Turns): boolean # is asked after each round

---The runs of a command in one of two ways.
---@class ks.TurnSide
---@field gpu_us number # the mean of its runs
---@field interval_us? number[] # of that mean
---@field runs_us number[] # each run's GPU time
---@field launches integer[] # each run's count
---@field seconds number # the mean time of a whole run
---@field steady_busy number # the share of the time in which the GPU worked, late in the run
---@field changed? ks.Changed # in the last run

---How the GPU time of a command differs between two ways of running it.
---@class ks.Turns
---@field before ks.TurnSide # the runs in one way
---@field after ks.TurnSide # those in the other
---@field rounds integer # the runs each way
---@field confidence number # of the intervals
---@field gain number # the share of the GPU time that is saved
---@field gain_interval? number[] # of that share
---@field outcome "faster"|"slower"|"same"|"unequal" # the last if the runs made different numbers of launches
---@field categories { category: string, before_us: number, after_us: number }[] # the heaviest first

---How a command ended.
---@class ks.Execution
---@field code integer # its exit status, as a shell gives it
---@field seconds number # how long it ran
---@field timed_out? boolean # it was interrupted at the time limit
---@field failure? string # if it was quiet and failed: its status, and the end of its output
---@field changed? ks.Changed # if it had picks or settings
---@field timeline? ks.Timeline # if it was traced
---@field modules? integer # how many were collected

---The time of a whole module.
---@class ks.ModuleTime
---@field name string # the module's
---@field path string # of its file
---@field how string # what was timed
---@field message? string # why nothing was
---@field time_us? number # the median of one call
---@field interval_us? number[] # holds the true median with 95% confidence
---@field calls? integer # that were timed, and as many traced
---@field peak_bytes? integer # of its tensors
---@field from_python? boolean # its kernels were launched one by one, and not as a CUDA graph
---@field timeline? ks.Timeline # of the traced calls
---@field matmuls? ks.MatmulTotals # of an Inductor module that calls any, if a runner was given

---A module's library matmuls, over one call.
---@class ks.MatmulTotals
---@field count? integer # how many the call runs
---@field flops? number # of all of them
---@field time_us? number # in the kernels that the trace names as matmuls
---@field tflops? number # their rate
---@field ceiling_us? number # the time of their flops at the GPU's measured peak
---@field limit_us? number # the sum of each one's ceiling or floor, whichever is longer
---@field of_ceiling? number # ceiling_us over time_us
---@field of_limit? number # limit_us over time_us
---@field note? string # why some of these are missing

---The rules by which ks.changes compares two runs.
---@class ks.ChangesOptions
---@field judge fun(old: ks.Result?, new: ks.Result?): string # the verdict on two results of one kernel
---@field verdicts string[] # all that judge returns, and "added" and "gone", in the order that rows are listed
---@field identities (fun(kernel: ks.Kernel): any)[] # each in turn pairs kernels of one shape for which it is equal
---@field config? "default"|"best"|"both" # what to compare of each kernel; both by default
---@field match? string # only kernels whose name or key contains this
---@field runner? table # the options of ks.runner, for a module that is timed now

---How two runs differ.
---@class ks.Changes
---@field rows table[] # by verdict, and then with the largest change first
---@field warnings string[] # about noise, and conditions that differ
---@field counts table<string, integer> # how many rows have each verdict that occurs
---@field tally string # the same as text, such as "1 slower, 2 same"
---@field old_us number # the old time of the kernels that have a time on both sides, weighted by calls
---@field new_us number # their new time

---What ks.roofline does besides timing.
---@class ks.RooflineOptions
---@field flag? fun(row: table): any # whether a row that has a time is flagged
---@field counters? string[] # hardware counters to add to each row
---@field show_shapes? boolean # every row gets a shape, and not only those whose sizes vary

---Kernels' times against their floors and ceilings.
---@class ks.RooflineRows
---@field rows table[] # one for each kernel, heaviest first
---@field modules table[] # the totals of each module
---@field total table # those of all the kernels
---@field has_counters boolean # whether any could be read

---What ks.trace_tables shows.
---@class ks.TraceTablesOptions
---@field columns ks.Columns # of the trace's rows
---@field category_columns ks.Columns # of its categories
---@field top? integer # how many rows; all by default
---@field name_width? integer # longer names are cut to this

local ks = {}

---Parses a recipe's command line.
---@param spec? ks.Option[]|ks.Usage
---@return table # each option, and modules, runner, search, output and command
function ks.options(spec) end

---The kernels of a module, or of a list of them.
---@param paths string|string[]
---@param options? { match: string?, shape: ks.Shape?, trace: (string|table)?, compiler: string? }
---@return ks.Kernel[]
function ks.open(paths, options) end

---Starts a runner.
---@param options? table # as ks.options returns under `runner`; also objective, filter and combine
---@return ks.Runner
function ks.runner(options) end

---Runs another recipe, and returns its exit code and the second value that it returned. Its errors are printed.
---@param name string
---@param args? string[]
---@return integer code
---@return any result
function ks.recipe(name, args) end

---Runs a command with this process's input and output; it can trace it, and collect what it compiles.
---@param command string[]
---@param options? ks.ExecuteOptions
---@return ks.Execution
function ks.execute(command, options) end

---Reads Inductor's settings, each as NAME=VALUE, into a table of values by name.
---@param texts string[]
---@return table<string, any>
function ks.settings(texts) end

---Runs a command in two ways, in turns, and compares the GPU time of its runs.
---@param command string[]
---@param options ks.TurnOptions
---@return ks.Turns? turns
---@return { side: "before"|"after", code: integer, message: string }? failure
function ks.time_in_turns(command, options) end

---Times each module that launches any of the kernels, as a whole, and then traces it.
---@param kernels ks.Kernel[]
---@param options? { calls: integer?, picks: string?, time_limit: number?, runner: ks.Runner? }
---@return ks.ModuleTime[]
function ks.time_modules(kernels, options) end

---A column that shows a field of each row, times `scale`.
---@param name string
---@param title string
---@param format? string
---@param scale? number
---@param priority? number # a narrow terminal leaves out the lowest first
---@return ks.Column
function ks.column(name, title, format, scale, priority) end

---Rows as a table of text. If the standard output is a terminal, the table is made to fit it.
---@param rows any[]
---@param columns ks.Columns
---@param options? ks.TableOptions
---@return string
function ks.table(rows, columns, options) end

---The same in Markdown.
---@param rows any[]
---@param columns ks.Columns
---@return string
function ks.markdown(rows, columns) end

---Markdown that shows just this text.
---@param text string
---@return string
function ks.markdown_text(text) end

---The text with spaces for its control characters.
---@param text string
---@return string
function ks.printable(text) end

---The text, broken between words to fit the terminal. If the standard output is no terminal, it is left as it is.
---@param text string
---@return string
function ks.wrap(text) end

---A line of totals that says where a report's times came from.
---@param report table
---@return string
function ks.summary(report) end

---The kernels' notes as lines of text, each once.
---@param runner ks.Runner
---@param kernels ks.Kernel[]
---@return string
function ks.footnotes(runner, kernels) end

---Writes a report to files.
---@param report table
---@param output { json: string?, csv: string?, html: string?, t4: string? }
function ks.save(report, output) end

---Ends a recipe: prints the summary line and saves the runner's report, with any more fields.
---@param runner ks.Runner
---@param output { json: string?, csv: string?, html: string?, t4: string? }
---@param fields? table
---@return integer exit_code
---@return table report
function ks.conclude(runner, output, fields) end

---Pairs the kernels of two results files or modules, and has each pair judged.
---@param old string
---@param new string
---@param options ks.ChangesOptions
---@return ks.Changes? # nil after Ctrl-C
function ks.changes(old, new, options) end

---The heading, warnings and rows for a pull request, with the rows whose verdict is "same" folded.
---@param changes ks.Changes
---@param columns ks.Columns
---@param heading string # in Markdown
---@return string
function ks.changes_markdown(changes, columns, heading) end

---Times each kernel's default, its floor and its ceiling, and returns rows and totals.
---@param runner ks.Runner
---@param kernels ks.Kernel[]
---@param options? ks.RooflineOptions
---@return ks.RooflineRows
function ks.roofline(runner, kernels, options) end

---Searches each kernel and picks its config. With a rule, Inductor's kernels get effort by what each can win.
---@param runner ks.Runner
---@param kernels ks.Kernel[]
---@param options? ks.TuneOptions
function ks.tune(runner, kernels, options) end

---Bisects between a tuned family's picks, and gives it its dispatch table.
---@param runner ks.Runner
---@param family ks.Kernel[] # from ks.families, or a list of one of its kernels
---@param options? { resolution: number?, rounds: integer? }
---@return ks.Path[]? # nil if some sizes have no config that works, or the run was stopped
function ks.dispatch_table(runner, family, options) end

---For each module and for all, how many kernels and calls it has, and the sums of what the function returns.
---@param kernels ks.Kernel[]
---@param amounts? fun(kernel: ks.Kernel, calls: integer): table<string, number>?
---@return table[] modules
---@return table all
function ks.module_totals(kernels, amounts) end

---Times each kernel afresh at its default, and returns a row for each: its result's fields, and the kernel's.
---@param runner ks.Runner
---@param kernels ks.Kernel[]
---@param also? fun(kernel: ks.Kernel) # more to do in each kernel's task
---@return table[]
function ks.time_defaults(runner, kernels, also) end

---A copy sorted by total_us, largest first. Equal rows keep their order.
---@generic T: table
---@param rows T[]
---@return T[]
function ks.heaviest_first(rows) end

---A trace's heaviest rows and its categories, as two tables of text.
---@param trace table # from timeline:summary
---@param options ks.TraceTablesOptions
---@return string
function ks.trace_tables(trace, options) end

---Replaces a file in one step.
---@param path string
---@param text string
function ks.write(path, text) end

---Prints a message on stderr, once.
---@param format string
function ks.log(format, ...) end

---Prints a warning on stderr, once.
---@param format string
function ks.warn(format, ...) end

---Ends the run with a message and exit code 2.
---@param format string
---@return any
function ks.fail(format, ...) end

---A copy sorted by score, with failures last.
---@param results ks.Result[]
---@return ks.Result[]
function ks.fastest_first(results) end

---Whether two results' intervals overlap.
---@param a { interval_us: number[]? }
---@param b { interval_us: number[]? }
---@return boolean
function ks.tie(a, b) end

---A config as text.
---@param config table
---@return string
function ks.format(config) end

---Whether two configs are equal.
---@param a ks.Config?
---@param b ks.Config?
---@return boolean
function ks.same(a, b) end

---A hash cut to ten characters.
---@param key string
---@return string
function ks.short_key(key) end

---kscript's version.
---@return string
function ks.version() end

---Tries the driver, nvrtc, nvcc, cupti, python, triton, torch and nvdisasm.
---@return table<string, ks.Part> parts
---@return ks.Device[] gpus
function ks.installed() end

---The compile cache's folder, its entries and bytes, and its limit in bytes.
---@return { folder: string, entries: integer, bytes: integer, limit: number }
function ks.cache() end

---Empties the compile cache.
function ks.clear_cache() end

---The store at a path, or the default one.
---@param path? string
---@return ks.Store
function ks.store(path) end

---The function of a shipped strategy, or of a file.
---@param name string
---@return fun(search: ks.Search)
function ks.strategy(name) end

---The groups of kernels that must share a config.
---@param kernels ks.Kernel[]
---@return ks.Kernel[][]
function ks.groups(kernels) end

---Sorts kernels into families, each one kernel at the sizes of its ranges, and those that have no range.
---@param kernels ks.Kernel[]
---@return ks.Kernel[][] families
---@return ks.Kernel[] fixed
function ks.families(kernels) end

---The total of verdicts, weighted by calls.
---@param verdicts ks.Verdict[]
---@return { default_us: number, pick_us: number, speedup: number?, kernels: integer }
function ks.total(verdicts) end

---The same as a line of text, followed by what that comes to in the kernels' program, if they have one.
---@param verdicts ks.Verdict[]
---@param options? { idle_below: number? } # the busy share under which the GPU is called mostly idle; 0.5 by default
---@return string
function ks.total_line(verdicts, options) end

---A Gaussian process, with a weight for each feature.
---@param weights number[]
---@return ks.Model
function ks.model(weights) end

---The picks as a C header.
---@param verdicts ks.Verdict[]
---@return string? text
---@return table<ks.Verdict, string> left_out
function ks.c_header(verdicts) end

---The picks and dispatch tables as JSON.
---@param verdicts ks.Verdict[]
---@return string? text
---@return table<ks.Verdict, string> left_out
function ks.json_picks(verdicts) end

---The picks as a file for torch.compile.
---@param verdicts ks.Verdict[]
---@param settings? string[] # of Inductor, each as NAME=VALUE
---@return string? text
---@return table<ks.Verdict, string> left_out
function ks.torch_picks(verdicts, settings) end

---A line of Python that turns an exported file on, from any folder.
---@param path string
---@return string
function ks.picks_line(path) end

---What the kernels of a CUDA source take.
---@param path string
---@param guess fun(name: string, declared: ks.Declared?, is_last_resort: boolean?): ks.Value? # for unknown names
---@param match? string
---@return ks.Signature[]
function ks.signatures(path, guess, match) end

---The text of a starting module.lua for the @triton.jit kernels of a source.
---@param path string
---@param options? { as: string?, match: string? } # the path that the module gives; only names that contain this
---@return string
function ks.triton_module(path, options) end

---The text of a module.lua for a T1 tuning problem, and what is left to put right in it.
---@param path string
---@param options? { folder: string? } # where the module will be
---@return string text
---@return string[] doubts
function ks.t1_module(path, options) end

---The folder of a package in kscript's Python, as for the headers that it ships.
---@param name string # as Python imports it
---@param distribution? string # as pip installs it
---@return string
function ks.python_package(name, distribution) end

---Defines a kernel in a module.lua; help("definition") lists the keys.
---@param definition ks.Definition
---@return table
function ks.kernel(definition) end

---A module's buffer that must not change.
---@param dtype ks.Dtype|ks.Record
---@param shape integer[]
---@param options? ks.BufferOptions
---@return ks.Argument
function ks.input(dtype, shape, options) end

---A module's buffer that is only written.
---@param dtype ks.Dtype|ks.Record
---@param shape integer[]
---@param options? ks.BufferOptions
---@return ks.Argument
function ks.output(dtype, shape, options) end

---A module's buffer that is read and written.
---@param dtype ks.Dtype|ks.Record
---@param shape integer[]
---@param options? ks.BufferOptions
---@return ks.Argument
function ks.inout(dtype, shape, options) end

---A module's working space, which is never compared.
---@param dtype ks.Dtype|ks.Record
---@param shape integer[]
---@param options? ks.BufferOptions
---@return ks.Argument
function ks.scratch(dtype, shape, options) end

---A scalar argument of type f64.
---@param value number
---@return ks.Argument
function ks.f64(value) end

---A scalar argument of type f32.
---@param value number
---@return ks.Argument
function ks.f32(value) end

---A scalar argument of type f16.
---@param value number
---@return ks.Argument
function ks.f16(value) end

---A scalar argument of type bf16.
---@param value number
---@return ks.Argument
function ks.bf16(value) end

---A scalar argument of type f8e4m3.
---@param value number
---@return ks.Argument
function ks.f8e4m3(value) end

---A scalar argument of type f8e5m2.
---@param value number
---@return ks.Argument
function ks.f8e5m2(value) end

---A scalar argument of type i64.
---@param value integer
---@return ks.Argument
function ks.i64(value) end

---A scalar argument of type i32.
---@param value integer
---@return ks.Argument
function ks.i32(value) end

---A scalar argument of type i16.
---@param value integer
---@return ks.Argument
function ks.i16(value) end

---A scalar argument of type i8.
---@param value integer
---@return ks.Argument
function ks.i8(value) end

---A scalar argument of type u64.
---@param value integer
---@return ks.Argument
function ks.u64(value) end

---A scalar argument of type u32.
---@param value integer
---@return ks.Argument
function ks.u32(value) end

---A scalar argument of type u16.
---@param value integer
---@return ks.Argument
function ks.u16(value) end

---A scalar argument of type u8.
---@param value integer
---@return ks.Argument
function ks.u8(value) end

---A scalar argument of type bool.
---@param value boolean
---@return ks.Argument
function ks.bool(value) end

---A struct as the element of a module's buffer, to give in place of a dtype.
---@param fields table # each { name, dtype, count, offset, fill }; and a size, if that is more than they need
---@return ks.Record
function ks.record(fields) end

---A struct passed by value. Give one value for each field, in order.
---@param fields (ks.Argument|ks.Buffer)[]
---@return ks.Argument
function ks.struct(fields) end

---A CUtensorMap of a buffer.
---@param buffer ks.Argument|ks.Buffer
---@param options { box: integer[], swizzle: integer? }
---@return ks.Argument
function ks.tensor_map(buffer, options) end

---An array on the GPU that holds the addresses of a module's buffers.
---@param buffers ks.Argument[]
---@return ks.Argument
function ks.pointers(buffers) end

---A texture object that reads a module's buffer.
---@param buffer ks.Argument
---@param options? { channels: integer?, filter: string?, address: string?, normalized: boolean?, as_float: boolean? }
---@return ks.Argument
function ks.texture(buffer, options) end

---The powers of two from low to high.
---@param low integer
---@param high integer
---@return integer[]
function ks.pow2(low, high) end

---low, low + step and so on, up to and including high.
---@param low integer
---@param high integer
---@param step? integer
---@return integer[]
function ks.range(low, high, step) end

---a / b, rounded up.
---@param a integer
---@param b integer
---@return integer
function ks.cdiv(a, b) end

---Every GPU; with none, an empty list and the reason.
---@return ks.Device[] devices
---@return string? reason
function ks.devices() end

---Opens a GPU in this process: one at most, and 0 by default.
---@param index? integer
---@return ks.Device
function ks.device(index) end

---Waits for the GPU.
function ks.synchronize() end

---The GPU's free bytes.
---@return integer
function ks.free_memory() end

---Compiles CUDA C++. `names` lists the kernels that are not extern "C".
---@param source string
---@param options? { names: string[]?, defines: ks.Config?, options: string[]?, arch: string?, file: string? }
---@return ks.Program
function ks.compile(source, options) end

---A program from PTX, a cubin, or the path of either.
---@param code string
---@return ks.Program
function ks.load(code) end

---Times a launch that names its `kernel`, or a list of them.
---@param launch ks.Launch|ks.Launch[]
---@param options? table # timer, l2, precision, min_samples, max_samples, max_seconds, give_up_us, restore
---@return ks.Timed
function ks.time(launch, options) end

---Reads hardware counters for a launch, or a list of them.
---@param launch ks.Launch|ks.Launch[]
---@param options? { metrics: string[]?, l2: string?, restore: ks.Buffer[]? }
---@return table<string, number>? values
---@return string? reason # why this machine gives none
function ks.counters(launch, options) end

---Allocates on the GPU. It is zero unless it is filled.
---@param dtype ks.Dtype
---@param shape integer[]
---@param options? { strides: integer[]?, fill: ks.Fill?, seed: integer? }
---@return ks.Buffer
function ks.buffer(dtype, shape, options) end

---The same on the host.
---@param dtype ks.Dtype
---@param shape integer[]
---@param options? { strides: integer[]?, fill: ks.Fill?, seed: integer? }
---@return ks.Buffer
function ks.array(dtype, shape, options) end

---Whether two buffers are close, and if not, how they differ.
---@param actual ks.Buffer
---@param expected ks.Buffer
---@param tolerance? { rtol: number?, atol: number?, mismatches: number? }
---@return boolean close
---@return string? difference
function ks.compare(actual, expected, tolerance) end

---Makes a stream.
---@return ks.Stream
function ks.stream() end

---Makes an event.
---@return ks.Event
function ks.event() end

return ks
