-- What the plugin remembers of each image. darktable has no field for that which stays out of sidecars and exports,
-- so it is a file that grows by a line for each change, and is tidied on loading.
local config = require "cb_config"
local files = require "cb_files"
local json = require "cb_json"

local memory = { moment_changes = 0 }

local PATH = config.private .. "/memory-1.tsv"
local MOMENTS = '"moments":%b[]'
local COLUMNS = { "id", "stamp", "stack", "leader", "text" }

local entries, by_stack, appending = {}, {}, nil

local function line(entry)
  local values = {}
  for index, column in ipairs(COLUMNS) do values[index] = entry[column] end
  return table.concat(values, "\t") .. "\t.\n" -- the dot shows that the line is whole
end

local function index(entry)
  entries[entry.id .. "\t" .. entry.stamp] = entry
  by_stack[entry.stack] = by_stack[entry.stack] or {}
  by_stack[entry.stack][entry.id] = true
end

local function load()
  local file = io.open(PATH, "rb") or os.rename(PATH .. ".new", PATH) and io.open(PATH, "rb") -- tidying was cut short
  if not file then return end
  local count, kept = 0, {}
  for text in file:lines() do
    local id, mark, stack, leader, rest = text:match("^(%d+)\t([^\t]*)\t([^\t]*)\t([^\t]*)\t([^\t]*)\t%.$")
    if id then index { id = tonumber(id), stamp = mark, stack = stack, leader = leader, text = rest } end
    count = count + 1
  end
  file:close()
  for _, entry in pairs(entries) do kept[#kept + 1] = entry end
  if count <= 2 * #kept + 1000 then return end
  for place, entry in ipairs(kept) do kept[place] = line(entry) end
  file = io.open(PATH .. ".new", "wb")
  if file and file:write(table.concat(kept)) and file:close() and not os.rename(PATH .. ".new", PATH) then
    os.remove(PATH) -- Windows does not rename over a file
    os.rename(PATH .. ".new", PATH)
  end
end

-- {stack, leader, text}: `leader` is the id of the image that we last grouped this one under. Each may be empty.
function memory.get(file)
  return entries[file.id .. "\t" .. file.stamp] or { stack = "", leader = "", text = "" }
end

function memory.put(file, stack, leader, text)
  local entry = { id = file.id, stamp = file.stamp, stack = stack, leader = leader, text = text }
  local is_same = text:match(MOMENTS) == memory.get(file).text:match(MOMENTS)
  memory.moment_changes = memory.moment_changes + (is_same and 0 or 1)
  index(entry)
  appending = appending or assert(assert(io.open(PATH, "ab")):write("\n")) -- the last line may be cut short
  assert(appending:write(line(entry)))
  assert(appending:flush())
end

-- The ids of all the images that have been in a stack.
function memory.ids(stack)
  return by_stack[stack] or {}
end

-- The ids of the images in a folder, by the moments that they show. Rejects are left out.
function memory.moments(folder)
  local ids, mark = {}, '"folder":' .. json.encode(folder)
  for _, entry in pairs(entries) do
    if entry.text:find('"moments"', 1, true) and entry.text:find(mark, 1, true) then
      local verdict, file = json.decode(entry.text).verdict, files.get(entry.id)
      local counts = file and file.stamp == entry.stamp and verdict.shown ~= "reject"
      for _, moment in ipairs(counts and verdict.moments or {}) do
        ids[moment] = ids[moment] or {}
        table.insert(ids[moment], entry.id)
      end
    end
  end
  return ids
end

load()

return memory
