-- darktable saves its library's marks in the sidecars, from version 5 some seconds late. Cullbridge may have written
-- newer ones by then, and would take the old ones for a new choice. So the plugin notes what the library holds.
-- sidecars/ownership/darktable_library.py reads the notes, and describes their form.
local config = require "cb_config"
local ownership = require "cb_ownership"
local paths = require "cb_paths"

local notes = {}

local MAX_BYTES = 2 ^ 21 -- at the start; more than a wedding needs

local function append(lines)
  local file <close> = #lines > 0 and io.open(config.notes, "ab") or nil
  if file then file:write(table.concat(lines)) end
end

-- Calls `write`, which gives the items their marks. Meanwhile the library may hold either the old or the new ones.
function notes.around(items, write)
  local before, changing = {}, {}
  for _, item in ipairs(items) do
    local verdict = item.records.verdict or item.was
    for field, old in pairs(verdict and item.marks or {}) do
      local record = item.records[field]
      local words = string.format(" %s.%s %s", verdict.capture, select(3, paths.split(item.path)), field)
      local values = ownership.is_told(record) and " =" .. record.value or ""
      if item.set[field] then
        changing[#changing + 1] = words .. values .. "\n"
        values = values .. " =" .. old
      end
      before[#before + 1] = os.time() .. words .. values .. "\n"
    end
  end
  append(before)
  write()
  for index, line in ipairs(changing) do changing[index] = os.time() .. line end
  append(changing)
end

local file = io.open(config.notes, "rb")
local size = file and file:seek("end")
if file and file:close() and size > MAX_BYTES then os.remove(config.notes) end

return notes
