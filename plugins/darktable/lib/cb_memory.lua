-- What the plugin remembers of each image. darktable has no field for that which stays out of sidecars and exports,
-- so it is a file that grows by a line for each change, and is tidied on loading.
local config = require "cb_config"
local files = require "cb_files"
local json = require "cb_json"
local mailbox = require "cb_mailbox"
local xmp = require "cb_xmp"

local memory = { moment_changes = 0 }

local PATH = config.private .. "/memory-1.tsv"
local MOMENTS = '"moments":%b[]'
local COLUMNS = { "id", "stamp", "stack", "leader", "text" }

local entries, by_stack, latest, appending = {}, {}, {}, nil

local function line(entry)
  local values = {}
  for index, column in ipairs(COLUMNS) do values[index] = entry[column] end
  return table.concat(values, "\t") .. "\t.\n" -- the dot shows that the line is whole
end

local function index(entry)
  entries[entry.id .. "\t" .. entry.stamp], latest[entry.id] = entry, entry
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
  for _, entry in pairs(entries) do
    if entry ~= latest[entry.id] then kept[#kept + 1] = entry end
  end
  for _, entry in pairs(latest) do kept[#kept + 1] = entry end
  if count <= 2 * #kept + 1000 then return end
  for place, entry in ipairs(kept) do kept[place] = line(entry) end
  file = io.open(PATH .. ".new", "wb")
  if file and file:write(table.concat(kept)) and file:close() and not os.rename(PATH .. ".new", PATH) then
    os.remove(PATH) -- Windows does not rename over a file
    os.rename(PATH .. ".new", PATH)
  end
end

-- An image's stamp changes when the photographer corrects its date, but its sidecar still names the same capture.
local function under_former_stamp(file)
  local former = not file.is_sought and latest[file.id]
  local capture = former and former.text:match('"capture":"([^"]+)"')
  file.is_sought = true
  local sidecar = capture and mailbox.read(file.path .. ".xmp", xmp.MAX_BYTES)
  if not (sidecar and sidecar:find(capture, 1, true)) then return nil end
  memory.put(file, former.stack, former.leader, former.text)
  return latest[file.id]
end

-- {stack, leader, text}: `leader` is the id of the image that we last grouped this one under. Each may be empty.
function memory.get(file)
  return entries[file.id .. "\t" .. file.stamp] or under_former_stamp(file) or { stack = "", leader = "", text = "" }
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
  local ids, likely, mark = {}, {}, '"folder":' .. json.encode(folder)
  for _, entry in pairs(entries) do
    if entry.text:find(mark, 1, true) then likely[entry.id] = true end
  end
  for id in pairs(likely) do
    local file = files.get(id)
    local verdict = file and (json.decode(memory.get(file).text) or {}).verdict or {}
    for _, moment in ipairs(verdict.folder == folder and verdict.shown ~= "reject" and verdict.moments or {}) do
      ids[moment] = ids[moment] or {}
      table.insert(ids[moment], id)
    end
  end
  return ids
end

load()

return memory
