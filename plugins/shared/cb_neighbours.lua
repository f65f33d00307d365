-- A photo that is new to the plugin may show the very marks that Cullbridge gave it. Either the editor read them from
-- our sidecar as it imported the photo, or the photographer gave the same ones. Chance does not give a whole run of
-- photos our marks, with different ratings among them. It can add a photo or two to the end of such a run.
local json = require "cb_json"
local lists = require "cb_lists"
local ownership = require "cb_ownership"
local paths = require "cb_paths"
local sidecar = require "cb_sidecar"

local neighbours = {}

local MARGIN = 4 -- photos beside one that came with other marks
local SHORTEST_RUN = 5

-- A folder's photos by name, each with whether it `came` with our marks. An editor may read the sidecars of one kind of
-- file and not those of another, so each kind has a row of its own.
local function rows_of(editor, folder, folders)
  local rows, photos = {}, editor.within(folder)
  for from = 1, #photos, editor.batch do
    local part = lists.slice(photos, from, editor.batch)
    local memories = editor.recall(part)
    for photo, sight in pairs(editor.look(part)) do
      local records = json.decode(memories[photo]) or {}
      if not records.stars then
        records.came = ownership.shows_ours(editor, sight.marks, records, (sidecar.read(editor, sight.path, folders)))
      end
      local kind = paths.folder(sight.path) .. "\n" .. select(3, paths.split(sight.path))
      rows[kind], sight.photo, sight.came = rows[kind] or {}, photo, records.came
      if sight.came ~= nil then table.insert(rows[kind], sight) end
    end
    editor.sleep(0.001)
  end
  return rows
end

-- Notes in `origins` where the marks of each photo in a folder are from: "imported" for certain, "unknown", or "given"
-- by the photographer as those beside it were. `folders` is as for sidecar.read.
function neighbours.trace(editor, folder, folders, origins)
  for _, row in pairs(rows_of(editor, folder, folders)) do
    table.sort(row, function(a, b) return a.path < b.path end)
    local first, is_varied = 1, false
    for index, sight in ipairs(row) do
      local before, after = row[index - 1] or {}, row[index + 1] or {}
      origins[sight.photo] = (before.came or after.came or #row == 1) and "unknown" or "given"
      if not sight.came then first, is_varied = index + 1 + MARGIN, false end
      is_varied = is_varied or index > first and sight.marks.stars ~= before.marks.stars
      local last = index < #row and index - MARGIN or index
      if is_varied and not after.came and last - first + 1 >= SHORTEST_RUN then
        for place = first, last do origins[row[place].photo] = "imported" end
      end
    end
  end
end

return neighbours
