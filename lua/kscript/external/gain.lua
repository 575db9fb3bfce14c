-- The means of two sets of times, and the gain from one to the other, each with its 99% confidence interval.
local gain = {}

gain.CONFIDENCE = 0.99

-- Student's t at 0.995, for 1 to 20 degrees of freedom. With more, the last is a little too wide.
local STUDENTS_T = { 63.657, 9.925, 5.841, 4.604, 4.032, 3.707, 3.499, 3.355, 3.250, 3.169, 3.106, 3.055, 3.012, 2.977,
  2.947, 2.921, 2.898, 2.878, 2.861, 2.845 }

---@param times number[]
---@return number mean
---@return number variance of that mean; 0 for a single time
local function mean_and_variance(times)
  local sum = 0
  for _, time in ipairs(times) do
    sum = sum + time
  end
  local mean = sum / #times
  local squares = 0
  for _, time in ipairs(times) do
    squares = squares + (time - mean) ^ 2
  end
  return mean, squares / math.max(#times - 1, 1) / #times
end

---@param middle number
---@param variance number
---@param degrees number of freedom
---@return number[]? # nil with no degree of freedom
local function interval(middle, variance, degrees)
  local t = STUDENTS_T[math.min(math.floor(degrees + 1e-9), #STUDENTS_T)]
  if not t then return nil end
  local reach = t * math.sqrt(variance)
  return { middle - reach, middle + reach }
end

---@param times number[]
---@return number mean
---@return number[]? interval nil for a single time
function gain.mean(times)
  local mean, variance = mean_and_variance(times)
  return mean, interval(mean, variance, #times - 1)
end

---Welch's interval, for the ratio of the means.
---@param before number[]
---@param after number[] as many
---@return number share of the time before that is saved
---@return number[]? interval nil for a single time
function gain.between(before, after)
  local mean_before, variance_before = mean_and_variance(before)
  local mean_after, variance_after = mean_and_variance(after)
  local ratio = mean_after / mean_before
  local from_before = variance_before * (ratio / mean_before) ^ 2
  local from_after = variance_after / mean_before ^ 2
  local variance = from_before + from_after
  local degrees = #before - 1
  if variance > 0 then degrees = degrees * variance ^ 2 / (from_before ^ 2 + from_after ^ 2) end
  return 1 - ratio, interval(1 - ratio, variance, degrees)
end

return gain
