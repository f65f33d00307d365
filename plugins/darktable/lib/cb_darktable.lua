-- darktable's library, as cb_catalog expects an editor. A photo is an image's id.
local dt = require "darktable"
local collection = require "cb_collection"
local groups = require "cb_groups"
local Live = require "cb_live"
local mailbox = require "cb_mailbox"
local memory = require "cb_memory"
local ownership = require "cb_ownership"
local sidecar = require "cb_sidecar"

local editor = {
  name = "darktable",
  blank = { stars = dt.preferences.read("darktable", "ui_last/import_initial_rating", "integer"), label = "" },
  read = mailbox.read,
  request = mailbox.request,
  execute = dt.control.execute,
  pcall = pcall,
}

local noticed, stale_stacks, films = {}, {}, {}
local selected -- ids; nil when they have to be asked for again

function editor.sleep(seconds) dt.control.sleep(math.floor(seconds * 1000)) end
function editor.get(key) return dt.preferences.read("cullbridge", key, "string") end
function editor.set(key, text) dt.preferences.write("cullbridge", key, "string", text) end

function editor.tell(text)
  editor.message = text
  dt.print(text:match("[^\n]*"))
end

function editor.progress(title)
  local cancelled = false
  local job = dt.gui.create_job("Cullbridge: " .. title:lower(), true, function() cancelled = true end)
  return {
    update = function(done, total) job.percent = total > 0 and math.min(done / total, 1) or 0 end,
    cancelled = function() return cancelled or dt.control.ending end,
    finish = function() job.valid = false end,
  }
end

function editor.ids(images)
  local ids = {}
  for index, image in ipairs(images) do ids[index] = image.id end
  return ids
end

-- Keeps a film roll's list current, or each new photo would have the whole roll read again.
local function enrol(image)
  local film = films[image.path]
  if film and not film.ids[image.filename] then film.ids[image.filename], film.count = image.id, film.count + 1 end
end

-- An image to look at on the next round. One that is `new` must not inherit the memory of a removed one.
function editor.notice(image, new)
  if new and memory.get(image).text ~= "" then memory.put(image, "", "", "") end
  if new then enrol(image) end
  noticed[#noticed + 1] = image.id
end

function editor.selection_changed() selected = nil end

-- Listing a large selection is costly, so it is listed only when it has changed.
function editor.in_view()
  local at_hand, on_show = noticed, {}
  noticed = {}
  if not selected or #selected <= Live.MAX_AT_HAND then
    selected = editor.ids(dt.gui.action_images)
    local list = #selected <= Live.MAX_AT_HAND and at_hand or #selected <= Live.MAX_ON_SHOW and on_show or {}
    table.move(selected, 1, #selected, #list + 1, list)
  end
  return at_hand, on_show
end

function editor.first_selected()
  return selected and selected[1] and dt.database.get_image(selected[1])
end

local function marks_of(image)
  local colours = {}
  for _, colour in ipairs(sidecar.COLOURS) do
    if image[colour] then colours[#colours + 1] = colour end
  end
  return { stars = image.rating, label = table.concat(colours, ",") }
end

local function sight_of(image)
  return { path = image.path .. package.config:sub(1, 1) .. image.filename, marks = marks_of(image) }
end

function editor.look(ids)
  local sights = {}
  for count, id in ipairs(ids) do
    local image = dt.database.get_image(id)
    sights[id] = image and image.duplicate_index == 0 and sight_of(image) or nil
    if count % 200 == 0 then dt.control.sleep(0) end
  end
  return sights
end

-- A RAW and its JPEG are always taken together, or grouping one would part them.
function editor.inspect(ids)
  local items, taken = {}, {}
  for _, id in ipairs(ids) do
    local asked = not taken[id] and dt.database.get_image(id)
    for _, image in ipairs(asked and asked.duplicate_index == 0 and groups.twins(asked) or {}) do
      if image.duplicate_index == 0 then
        local item, text = sight_of(image), memory.get(image).text
        item.photo, item.memory = image.id, text ~= "" and text or nil
        taken[item.photo], items[#items + 1] = true, item
      end
    end
  end
  return items
end

local function change(image, field, value)
  image[field] = value
  collection.settle()
end

local function write(image, item)
  if next(item.set) then ownership.give_way(item, marks_of(image)) end
  -- The label goes first, since darktable 4.2 saves its sidecar after a new rating or tag but not after a label.
  for _, colour in ipairs(item.set.label and sidecar.COLOURS or {}) do
    local wanted = ("," .. item.set.label .. ","):find("," .. colour .. ",", 1, true) ~= nil
    if image[colour] ~= wanted then change(image, colour, wanted) end
  end
  if item.set.stars then change(image, "rating", item.set.stars) end
  for _, keyword in ipairs(item.add) do dt.tags.attach(dt.tags.create(keyword), image) end
  for _, keyword in ipairs(item.remove) do
    local tag = dt.tags.find(keyword)
    if tag then dt.tags.detach(tag, image) end
  end
end

function editor.commit(items)
  local changes = 0
  for _, item in ipairs(items) do changes = changes + (item.set.stars and 1 or 0) + (item.set.label and 1 or 0) end
  collection.expect(changes)
  for _, item in ipairs(items) do
    collection.expect(0)
    local image = dt.database.get_image(item.photo)
    if image then
      write(image, item)
      local entry, verdict = memory.get(image), item.records.verdict
      local stack = verdict and verdict.stack:gsub("[\t\r\n]", " ") or entry.stack
      stale_stacks[entry.stack], stale_stacks[stack] = true, true
      memory.put(image, stack, entry.leader, item.memory)
    end
  end
  memory.save()
end

function editor.arrange()
  local stack_ids = stale_stacks
  stale_stacks, stack_ids[""] = {}, nil
  groups.arrange(stack_ids)
end

-- The ids of a film roll's images by file name. dt.database.import would find one too, but reloads its sidecar.
local function names_in(film)
  local path, count = film.path, #film
  if not films[path] or films[path].count ~= count then
    local ids, image = {}, nil
    for index = 1, count do
      -- darktable counts from the roll's start for each index, but the next id is usually the next image.
      image = image and dt.database.get_image(image.id + 1)
      if not (image and image.film.id == film.id) then image = film[index] end
      if image and image.duplicate_index == 0 then ids[image.filename] = image.id end
      if index % 200 == 0 then dt.control.sleep(0) end
    end
    films[path] = { count = count, ids = ids }
  end
  return films[path].ids
end

function editor.find(paths)
  local found, rolls, names = {}, {}, {}
  for _, film in ipairs(#paths > 0 and dt.films or {}) do rolls[film.path] = film end
  for _, path in ipairs(paths) do
    local folder, name = path:match(dt.configuration.running_os == "windows" and "^(.*)[/\\](.*)$" or "^(.*)/(.*)$")
    names[folder] = names[folder] or rolls[folder] and names_in(rolls[folder]) or {}
    found[path] = names[folder][name]
  end
  return found
end

function editor.within(folder)
  local ids = {}
  for _, film in ipairs(dt.films) do
    if Live.is_within(film.path .. "/", folder) then
      films[film.path] = nil
      for _, id in pairs(names_in(film)) do ids[#ids + 1] = id end
    end
  end
  table.sort(ids)
  return ids
end

function editor.import(paths)
  local ids = {}
  for index, path in ipairs(paths) do
    collection.expect(index % 20 == 1 and #paths - index or 0)
    local ok, image = pcall(dt.database.import, path) -- it may have gone, or be of a kind that darktable cannot read
    collection.settle()
    if ok then
      ids[#ids + 1] = image.id
      enrol(image)
    end
  end
  return ids
end

return editor
