-- A catalog that keeps the SDK's rules: tasks, write gates, known keys, and writes that show only after their gate.
local host, tasks, rules, plugin, fields, version = ...
local state = { rows = {}, selected = {}, collections = {}, keywords = {}, undo_steps = 0, path = "/a.lrcat" }
local catalog, photo, by_path, folders, gate = {}, {}, {}, {}, nil
local new_photo, rows, new_folder, folder_data, new_collection, collection_names
state.filter = {}

local COLOURS = { red = "Red", yellow = "Yellow", green = "Green", blue = "Blue", purple = "Purple", none = "" }
state.label_set = COLOURS
local RAW_KEYS = rules.set("path rating pickStatus colorNameForLabel isVideo isVirtualCopy isCropped editCount")

local function writing(change, private)
  assert(gate and gate.task == tasks.current and (private or not gate.private), "a write outside a write gate")
  table.insert(gate.changes, change)
end

local function with_gate(work, options, private)
  tasks.pause()
  assert(not (gate and gate.task == tasks.current), "nested write gates")
  assert(options and rules.named(options, "timeout").timeout or not (gate or state.busy), "the catalog is busy")
  while gate do tasks.pause() end
  if state.busy then return "aborted" end
  if state.while_waiting then state.while_waiting() end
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

local function present(row)
  assert(by_path[row.path] or row.isVirtualCopy, "this photo is not in the catalog")
  return row
end

local function raw(row, key)
  if key == "topOfStackInFolderContainingPhoto" then return present(row).stack[1].photo end
  for position, member in ipairs(key == "stackPositionInFolder" and present(row).stack or {}) do
    if member == row then return position end
  end
  assert(RAW_KEYS[key] or key == "isExported" and version.major * 100 + version.minor >= 1303, "unknown key " .. key)
  if key ~= "colorNameForLabel" then return present(row)[key] end
  for colour, text in pairs(COLOURS) do
    if text == row.label and text ~= "" then return colour end
  end
  return "gray"
end

local function formatted(row, key) return present(row)[assert(key == "label" and key)] end
local function property(row, id) return present(row).fields[assert(fields[id], "not a declared field").id] end

function photo.getRawMetadata(row, key) tasks.pause() return raw(row, key) end
function photo.getFormattedMetadata(row, key) tasks.pause() return formatted(row, key) end
function photo.getDevelopSettings(row) tasks.pause() return present(row).develop or { Exposure2012 = 0 } end
function photo.getPropertyForPlugin(row, _, id) tasks.pause() return property(row, id) end

function photo.setRawMetadata(row, key, value)
  if key == "colorNameForLabel" then key, value = "label", assert(COLOURS[value], "unknown colour") end
  assert(key == "label" and type(value) == "string"
    or key == "rating" and (value == nil or value % 1 == 0 and value >= 1 and value <= 5)
    or key == "pickStatus" and (value == -1 or value == 0 or value == 1), "refused: " .. key)
  writing(function() row[key] = value end)
end

function photo.setPropertyForPlugin(row, owner, id, value)
  assert(owner == plugin and fields[id], "not this plug-in's field")
  assert(value == nil or type(value) == "string" and (#value <= 511 or not fields[id].searchable), "a bad value")
  writing(function() row.fields[id] = value end, true)
end

local function keywords_under(parent)
  tasks.pause()
  local found = {}
  for _, keyword in pairs(state.keywords) do
    if keyword.parent == parent then found[#found + 1] = keyword.object end
  end
  return found
end

local new_keyword, keywords = rules.class("a keyword", {
  getName = function(keyword) tasks.pause() return keyword.name end,
  getChildren = keywords_under,
})

function catalog.getKeywords() return keywords_under(nil) end

-- It gives nil for a name that is taken in another letter case, or that this gate has just made.
function catalog.createKeyword(_, name, synonyms, exported, parent, return_existing)
  assert(not getmetatable(synonyms) and not name:find("[|,]"))
  parent = parent and keywords[parent]
  assert(not parent or state.keywords[parent.path:lower()], "a keyword is unreadable until its gate ends")
  local keyword = { name = name, parent = parent, path = (parent and parent.path .. "|" or "") .. name }
  keyword.exported = exported
  local key = keyword.path:lower()
  local taken = state.keywords[key]
  writing(function() state.keywords[key] = state.keywords[key] or keyword end)
  if gate.made[key] or taken and taken.name ~= name then return nil end
  if taken then return return_existing and taken.object end
  gate.made[key], keyword.object = true, new_keyword(keyword)
  return keyword.object
end

function state.add_keyword(name)
  local keyword = { name = name, path = name }
  state.keywords[name:lower()], keyword.object = keyword, new_keyword(keyword)
end

function photo.addKeyword(row, keyword) writing(function() row.keywords[keywords[keyword].path] = true end) end
function photo.removeKeyword(row, keyword) writing(function() row.keywords[keywords[keyword].path] = nil end) end

new_photo, rows = rules.class("a photo", photo)

local function gather(folder, deep, photos)
  for _, row in ipairs(folder.rows) do photos[#photos + 1] = by_path[row.path] and row.photo end
  for _, child in ipairs(deep and folder.children or {}) do gather(folders[child], true, photos) end
  return photos
end

local function folder_objects(paths)
  tasks.pause()
  local objects = {}
  for index, path in ipairs(paths) do objects[index] = new_folder(folders[path]) end
  return objects
end

new_folder, folder_data = rules.class("a folder", {
  getPath = function(folder) return folder.path end,
  getChildren = function(folder) return folder_objects(folder.children) end,
  getPhotos = function(folder, deep) tasks.pause() return gather(folder, deep, {}) end,
})

local function folder_at(path)
  if not folders[path] then
    folders[path] = { path = path, rows = {}, children = {} }
    if host.parent(path) ~= path then table.insert(folder_at(host.parent(path)).children, path) end
  end
  return folders[path]
end

-- As in the Folders panel, the roots are the highest folders that hold photos or that the photographer has shown.
function catalog.getFolders()
  local roots = {}
  local function search(path)
    if #folders[path].rows > 0 or path == state.shown_folder then return table.insert(roots, path) end
    for _, child in ipairs(folders[path].children) do search(child) end
  end
  for path in pairs(folders) do
    if host.parent(path) == path then search(path) end
  end
  return folder_objects(roots)
end

local function made(row)
  row.fields, row.keywords, row.pickStatus, row.label = row.fields or {}, {}, row.pickStatus or 0, row.label or ""
  row.photo, row.stack = new_photo(row), { row }
  return row
end

local function keep(row)
  by_path[row.path] = by_path[row.path] or row
  table.insert(state.rows, row)
  table.insert(folder_at(host.parent(row.path)).rows, row)
  return row
end

-- The photographer's own import and removal.
function state.add(row) return keep(made(row)) end

function state.remove(row)
  by_path[row.path] = nil
  for index, other in ipairs(state.rows) do
    if other == row then table.remove(state.rows, index) end
  end
end

function catalog.addPhoto(_, path, beside, position)
  assert(host.kind(path) == "file" and path ~= state.unsupported, "no such file, or its format is not supported")
  assert(position == nil or position == "above" or position == "below")
  assert(not by_path[path], "already in the catalog")
  local row, other = made { path = path }, beside and present(rows[beside]) -- so not one that this gate has added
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
  tasks.pause()
  local result = {}
  for _, each in ipairs(photos) do
    result[each] = {}
    for _, key in ipairs(keys) do result[each][key] = value(rows[each], key) end
  end
  return result
end

function catalog.batchGetRawMetadata(_, photos, keys) return batch(photos, keys, raw) end
function catalog.batchGetFormattedMetadata(_, photos, keys) return batch(photos, keys, formatted) end

function catalog.batchGetPropertyForPlugin(_, photos, id, keys)
  assert(id == plugin.id)
  return batch(photos, keys, property)
end

-- The grid shows the active sources, less what the filter or a collapsed stack hides.
local function is_shown(row)
  if row.collapsed or state.filter.filtersActive and (row.rating or 0) < state.filter.minRating then return false end
  for _, source in ipairs(state.sources or {}) do
    local folder, collection = folder_data[source], collection_names[source]
    if folder and folder.path == host.parent(row.path) or collection and state.collections[collection][row.path] then
      return true
    end
  end
  return not state.sources
end

local function selection(least)
  if #state.selected < least then return where(is_shown) end
  local photos = {}
  for index, each in ipairs(state.selected) do photos[index] = each end
  return photos
end

function catalog.getPath() return state.path end
function catalog.getActiveSources() return state.sources or { state.source or "all_photographs" } end
function catalog.getTargetPhoto() return state.selected[1] end
function catalog.getTargetPhotos() return selection(1) end
function catalog.getMultipleSelectedOrAllPhotos() return selection(2) end
function catalog.getFolderByPath(_, path) return folder_objects({ path })[1] end
function catalog.setViewFilter(_, filter) state.filter = filter end

function catalog.getCurrentViewFilter()
  return { filtersActive = state.filter.filtersActive, minRating = state.filter.minRating }
end

function catalog.setActiveSources(_, sources)
  assert(not gate and (folder_data[sources[1]] or collection_names[sources[1]]))
  state.sources, state.selected = sources, {}
end

function catalog.setSelectedPhotos(_, active, others)
  state.selected = { is_shown(rows[active]) and active or nil }
  for _, each in ipairs(others) do
    if each ~= active and is_shown(rows[each]) then table.insert(state.selected, each) end
  end
end

function catalog.findPhotoByPath(_, path)
  tasks.pause()
  return by_path[path] and by_path[path].photo
end

-- "all" means "contains all", and a plug-in's field cannot be asked for an exact match.
function catalog.findPhotos(_, query)
  tasks.pause()
  local search = rules.named(rules.named(query, "searchDesc").searchDesc, "criteria operation value")
  local field = fields[search.criteria:sub(#("sdktext:" .. plugin.id) + 2)]
  assert(field and field.searchable and search.operation == "all", "this search would hang")
  return where(function(row) return (row.fields[field.id] or ""):find(search.value, 1, true) end)
end

local sets = {} -- by path

local function sets_under(parent)
  tasks.pause()
  local found = {}
  for _, set in pairs(sets) do
    if set.parent == parent then found[#found + 1] = set.object end
  end
  return found
end

local new_set, set_data = rules.class("a collection set", {
  getName = function(set) tasks.pause() return set.name end,
  getChildCollectionSets = sets_under,
})

local function path_under(parent, name)
  parent = parent and set_data[parent]
  assert(not parent or sets[parent.path], "a collection set is not available until its gate ends")
  return (parent and parent.path .. "/" or "") .. name, parent
end

function catalog.getChildCollectionSets() return sets_under(nil) end

function catalog.createCollectionSet(_, name, parent, return_existing)
  local set = { name = name }
  set.path, set.parent = path_under(parent, name)
  if sets[set.path] then return return_existing and sets[set.path].object or nil end
  writing(function() sets[set.path] = set end)
  set.object = new_set(set)
  return set.object
end

local function membership(member)
  return function(name, photos)
    writing(function()
      for _, each in ipairs(photos) do state.collections[name][rows[each].path] = member end
    end)
  end
end

new_collection, collection_names = rules.class("a collection", {
  addPhotos = membership(true),
  removePhotos = membership(nil),
  removeAllPhotos = function(name) writing(function() state.collections[name] = {} end) end,
})

function catalog.createCollection(_, name, parent, return_existing)
  name = path_under(parent, name)
  if state.collections[name] and not return_existing then return nil end
  writing(function() state.collections[name] = state.collections[name] or {} end)
  return new_collection(name)
end

state.catalog = rules.class("the catalog", catalog)(state)
return state
