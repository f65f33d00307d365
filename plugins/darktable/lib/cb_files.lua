-- An image as the plugin knows it: its `id`, the `image` itself, and its `path`, `folder`, `name` and `stem`.
--
-- For each field that Lua reads of an image, darktable walks through a list of all the images that it has open. With a
-- wedding open that is most of what a pass over it costs, so what hardly ever changes is read once.
local dt = require "darktable"
local paths = require "cb_paths"

local files = {}

local by_image, ids, pass = {}, {}, 0

-- From now on, each file's path is checked once more.
function files.next_pass() pass = pass + 1 end

function files.id(image)
  ids[image] = ids[image] or image.id
  return ids[image]
end

function files.of(image)
  local file = by_image[image]
  if file and file.pass == pass then return file end
  local path = tostring(image)
  if not file or file.path ~= path then
    local stem, kind, ending = paths.split(path)
    file = { id = files.id(image), image = image, path = path, folder = paths.folder(path), stem = stem }
    file.name, file.is_duplicate = path:sub(#file.folder + 2), image.duplicate_index > 0
    file.is_raw = kind == "raw" or ending == "dng"
    -- Another library has the same ids.
    file.stamp = string.gsub(image.exif_datetime_taken .. file.name, "[\t\r\n]", " ")
    by_image[image] = file
  end
  file.pass = pass
  return file
end

-- Nil if the library no longer has it.
function files.get(id)
  local image = dt.database.get_image(id)
  return image and files.of(image)
end

-- The files of its group, with the `leader`.
function files.group(file)
  local members = file.image:get_group_members()
  for index, image in ipairs(members) do members[index] = files.of(image) end
  members.leader = by_image[members.leader] or file
  return members
end

-- These files, each with the others of its name in its group, such as a RAW's JPEG. Duplicates are left out.
function files.with_twins(list)
  local all, taken, groups = {}, {}, {}
  for _, id in ipairs(list) do
    local file = not taken[id] and files.get(id)
    local members = file and (groups[id] or files.group(file))
    for _, member in ipairs(members or {}) do
      groups[member.id] = members
      if member.stem == file.stem and not member.is_duplicate then all[#all + 1], taken[member.id] = member.id, true end
    end
  end
  return all
end

return files
