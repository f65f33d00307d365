-- A photo that is new to the plugin may show the very marks that Cullbridge gave it. Either the editor read them from
-- our sidecar as it imported the photo, or the photographer gave the same ones. The photos next to it by name were
-- imported along with it, so they tell which.
local json = require "cb_json"
local lists = require "cb_lists"
local ownership = require "cb_ownership"
local paths = require "cb_paths"
local sidecar = require "cb_sidecar"

local REACH = 4 -- photos on each side
local AT_ONCE = 100

local Neighbours = {}
Neighbours.__index = Neighbours

function Neighbours.new(editor)
  return setmetatable({ editor = editor, places = {}, votes = {} }, Neighbours)
end

-- An editor may read the sidecars of one kind of file and not those of another, so each kind has a row of its own.
function Neighbours:line_up(folder)
  local sights, rows = self.editor.look(self.editor.within(folder)), {}
  for photo, sight in pairs(sights) do
    local kind = paths.folder(sight.path) .. "\n" .. select(3, paths.split(sight.path))
    rows[kind] = rows[kind] or {}
    table.insert(rows[kind], photo)
  end
  for _, row in pairs(rows) do
    table.sort(row, function(a, b) return sights[a].path < sights[b].path end)
    for index, photo in ipairs(row) do self.places[photo] = { row = row, index = index } end
  end
end

function Neighbours:ask(photos, folders)
  local editor = self.editor
  local sights, memories = editor.look(photos), editor.recall(photos)
  for _, photo in ipairs(photos) do
    local sight, records = sights[photo], json.decode(memories[photo]) or {}
    local came = records.came
    if sight and not records.stars then
      came = ownership.shows_ours(editor, sight.marks, records, (sidecar.read(editor, sight.path, folders)))
    end
    self.votes[photo] = came and 1 or came == false and -1 or 0
  end
end

-- How many more of a photo's neighbours came with our marks than without. `folders` is as for sidecar.read.
function Neighbours:balance(item, folders)
  if not self.places[item.photo] then self:line_up(paths.folder(item.path)) end
  local place, sum = self.places[item.photo] or { row = {}, index = 0 }, 0
  for index = math.max(1, place.index - REACH), math.min(#place.row, place.index + REACH) do
    local photo = place.row[index]
    if not self.votes[photo] then self:ask(lists.slice(place.row, index, AT_ONCE), folders) end
    sum = sum + (photo ~= item.photo and self.votes[photo] or 0)
  end
  return sum
end

return Neighbours
