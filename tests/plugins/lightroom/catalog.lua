-- A catalog that keeps the SDK's rules: tasks, write gates, known keys, and writes that show only after their gate.
local host, tasks, strict, plugin, fields = ...
local state = { rows = {}, photos = {}, selected = {}, collections = {}, keywords = {}, undo_steps = 0 }
local catalog, rows, gate = {}, {}, nil

local COLOURS = { red = "Red", yellow = "Yellow", green = "Green", blue = "Blue", purple = "Purple", none = "" }
local RAW_KEYS = { path = 1, rating = 1, pickStatus = 1, colorNameForLabel = 1, isVideo = 1, isVirtualCopy = 1 }

local function reading()
  assert(not (gate and gate.task == tasks.current), "a read inside a write gate")
  tasks.pause()
end

local function writing(change, private)
  assert(gate and gate.task == tasks.current and (private or not gate.private), "a write outside a write gate")
  table.insert(gate.changes, change)
end

local function with_gate(work, options, private)
  tasks.pause()
  assert(not (gate and gate.task == tasks.current), "nested write gates")
  assert(options and options.timeout or not (gate or state.busy), "the catalog is busy")
  while gate do tasks.pause() end
  if state.busy then return "aborted" end
  gate = { task = tasks.current, private = private, changes = {}, made = {} }
  local ok, fault = tasks.pcall(work)
  local changes = gate.changes
  gate = nil
  if not ok then error(fault, 0) end
  for _, change in ipairs(changes) do change() end
  state.undo_steps = state.undo_steps + (private and 0 or 1)
  return "executed"
end

function catalog.withWriteAccessDo(_, name, work, options)
  assert(type(name) == "string")
  return with_gate(work, options, false)
end

function catalog.withPrivateWriteAccessDo(_, work, options) return with_gate(work, options, true) end

local function raw(row, key)
  assert(RAW_KEYS[key], "unknown key " .. key)
  if key ~= "colorNameForLabel" then return row[key] end
  for colour, text in pairs(COLOURS) do
    if text == row.label and text ~= "" then return colour end
  end
  return "gray"
end

local function new_photo(row)
  local photo = {}
  function photo.getRawMetadata(_, key) reading() return raw(row, key) end
  function photo.getFormattedMetadata(_, key) reading() return row[assert(key == "label" and key)] end
  function photo.getPropertyForPlugin(_, _, id) reading() return row.fields[assert(fields[id]).id] end
  function photo.setRawMetadata(_, key, value)
    if key == "colorNameForLabel" then key, value = "label", assert(COLOURS[value], "unknown colour") end
    assert(key == "label" and type(value) == "string"
      or key == "rating" and (value == nil or value % 1 == 0 and value >= 1 and value <= 5)
      or key == "pickStatus" and (value == -1 or value == 0 or value == 1), "refused: " .. key)
    writing(function() row[key] = value end)
  end
  function photo.setPropertyForPlugin(_, owner, id, value)
    assert(owner == plugin and fields[id], "not this plug-in's field")
    assert(value == nil or type(value) == "string" and (#value <= 511 or not fields[id].searchable), "a bad value")
    writing(function() row.fields[id] = value end, true)
  end
  function photo.addKeyword(_, keyword) writing(function() row.keywords[assert(keyword.path)] = true end) end
  function photo.removeKeyword(_, keyword) writing(function() row.keywords[assert(keyword.path)] = nil end) end
  row.fields, row.keywords, row.pickStatus, row.label = {}, {}, row.pickStatus or 0, row.label or ""
  row.photo, row.stack = strict("photo", photo), { row }
  rows[photo] = row
  return row
end

local function keep(row)
  table.insert(state.rows, row)
  table.insert(state.photos, row.photo)
  return row
end

-- The photographer's own import.
function state.add(row) return keep(new_photo(row)) end

function catalog.addPhoto(_, path, beside, position)
  assert(host.kind(path) == "file", "no such file")
  assert(position == nil or position == "above" or position == "below")
  for _, row in ipairs(state.rows) do assert(row.path ~= path, "already in the catalog") end
  local row, other = new_photo { path = path }, beside and rows[beside]
  assert(not other or host.parent(other.path) == host.parent(path), "a stack cannot span folders")
  writing(function()
    for index, member in ipairs(other and other.stack or {}) do
      if member == other then row.stack, row.place = other.stack, position == "above" and index or index + 1 end
    end
    if other then table.insert(row.stack, row.place, row) end
    keep(row)
  end)
  return row.photo
end

local function where(test)
  local photos = {}
  for _, row in ipairs(state.rows) do
    if test(row) then photos[#photos + 1] = row.photo end
  end
  return photos
end

local function batch(photos, keys, value)
  reading()
  local result = {}
  for _, photo in ipairs(photos) do
    result[photo] = {}
    for _, key in ipairs(keys) do result[photo][key] = value(rows[photo], key) end
  end
  return result
end

function catalog.batchGetRawMetadata(_, photos, keys) return batch(photos, keys, raw) end

function catalog.batchGetPropertyForPlugin(_, photos, id, keys)
  assert(id == plugin.id)
  return batch(photos, keys, function(row, key) return row.fields[assert(fields[key]).id] end)
end

function catalog.getTargetPhoto() return state.selected[1] end
function catalog.getTargetPhotos() return { unpack(#state.selected > 0 and state.selected or state.photos) } end

function catalog.getMultipleSelectedOrAllPhotos()
  return { unpack(#state.selected > 1 and state.selected or state.photos) }
end

function catalog.setSelectedPhotos(_, active, others)
  state.selected = { active }
  for _, photo in ipairs(others) do
    if photo ~= active then table.insert(state.selected, photo) end
  end
end

function catalog.findPhotoByPath(_, path)
  reading()
  return where(function(row) return row.path == path and not row.isVirtualCopy end)[1]
end

function catalog.findPhotos(_, query)
  reading()
  local search = query.searchDesc
  local field = fields[search.criteria:sub(#("sdktext:" .. plugin.id) + 2)]
  assert(field and field.searchable and search.operation == "all", "this search would hang")
  return where(function(row) return row.fields[field.id] == search.value end)
end

function catalog.getFolders()
  reading()
  local folders = {}
  for _, row in ipairs(state.rows) do
    local path = host.parent(row.path)
    if not folders[path] then
      folders[path], folders[#folders + 1] = true, strict("folder", {
        getPath = function() return path end,
        getChildren = function() return {} end,
        getPhotos = function() reading() return where(function(each) return host.parent(each.path) == path end) end,
      })
    end
  end
  return folders
end

function catalog.createKeyword(_, name, synonyms, _, parent, return_existing)
  assert(not getmetatable(synonyms) and not name:find("|"))
  assert(not (parent and gate and gate.made[parent.path]), "a keyword is unreadable until its gate ends")
  local keyword = { path = (parent and parent.path .. "|" or "") .. name }
  writing(function() state.keywords[keyword.path] = true end)
  if gate.made[keyword.path] then return nil end
  gate.made[keyword.path] = not state.keywords[keyword.path]
  return (return_existing or not state.keywords[keyword.path]) and keyword
end

function catalog.createCollectionSet(_, name, _, return_existing)
  writing(function() end)
  return return_existing and { name = name } or nil
end

function catalog.createCollection(_, name, parent, return_existing)
  name = parent.name .. "/" .. name
  if state.collections[name] and not return_existing then return nil end
  writing(function() state.collections[name] = state.collections[name] or {} end)
  local function change(member)
    return function(_, photos)
      writing(function()
        for _, photo in ipairs(photos) do state.collections[name][rows[photo].path] = member end
      end)
    end
  end
  return strict("collection", { addPhotos = change(true), removePhotos = change(nil) })
end

state.catalog = strict("catalog", catalog)
return state
