-- A photo's verdict. Its sidecar says which photo it is, and the folder's cullbridge.jsonl has the rest.
local format1 = require "cb_format1"
local format2 = require "cb_format2"
local json = require "cb_json"
local lists = require "cb_lists"
local paths = require "cb_paths"
local xmp = require "cb_xmp"

local sidecar = {}

local OURS, FOR_EXTENSION = "urn:cullbridge:xmp/", "http://ns.adobe.com/photoshop/1.0/SidecarForExtension"
local BUCKETS = { keep = true, maybe = true, reject = true }

local as_text = json.as_text

local function as_count(value)
  return type(value) == "number" and value % 1 == 0 and value >= 1 and value < 1e9 and math.floor(value) or 1
end

-- Two decimals, whatever locale the editor has set.
local function as_score(value)
  if type(value) ~= "number" or value < 0 or value > 1 then return "" end
  local hundredths = math.floor(value * 100 + 0.5)
  return string.format("%d.%02d", math.floor(hundredths / 100), hundredths % 100)
end

local function verdict_of(scale, line, claims)
  if not line then return nil end
  local verdict = json.as_table(line.verdict)
  local bucket = BUCKETS[verdict.bucket] and verdict.bucket or nil -- a photo may have keywords alone
  return {
    bucket = bucket == "maybe" and verdict.spare == true and "spare" or bucket,
    score = as_score(verdict.score),
    reasons = table.concat(lists.texts(verdict.reasons), "; "),
    moments = lists.texts(verdict.moments),
    photo = as_text(line.photo),
    stack = as_text(verdict.stack),
    rank = as_count(verdict.rank),
    size = as_count(verdict.stack_size),
    keywords = lists.texts(line.keywords),
    claims = claims,
    scale = scale,
  }
end

-- Parsing is most of the cost of a wedding, and the usual sidecar needs none.
local function properties_of(text)
  local start = text:find(OURS, 1, true)
  if not start then return nil end
  local photo = text:find(' cullbridge:Version="2"', start, true) and text:match(' cullbridge:Photo="([%w_-]+)"', start)
  if not photo or text:find("SidecarForExtension", 1, true) then return xmp.properties(text) end
  return { [OURS .. "Version"] = "2", [OURS .. "Photo"] = photo }
end

-- The verdict, or nil. With nil comes true if a newer Cullbridge wrote it. Each editor's own sidecar comes first, and
-- the other's stands in for it. `folders` is a table in which the folders' files are kept from one call to the next.
function sidecar.read(editor, path, folders)
  local stem, kind, extension = paths.split(path)
  if not kind then return nil end
  for _, name in ipairs(editor.name == "lightroom" and kind == "raw" and { stem, path } or { path, stem }) do
    local text = editor.read(name .. ".xmp", xmp.MAX_BYTES) or editor.read(name .. ".XMP", xmp.MAX_BYTES)
    local properties = properties_of(text or "") or {}
    local version, owner = as_text(properties[OURS .. "Version"]), as_text(properties[FOR_EXTENSION]):lower()
    if version ~= "" and version ~= "1" and version ~= "2" then return nil, true end
    local verdict
    if version == "1" then
      verdict = verdict_of(nil, format1.read(properties, editor.name))
    elseif version == "2" then
      local file = path:sub(1, #paths.folder(path) + 1) .. format2.FILE
      folders[file] = folders[file] or format2.index(editor.read(file, format2.MAX_BYTES) or "")
      verdict = verdict_of(folders[file].scale, format2.read(folders[file], properties[OURS .. "Photo"], editor.name))
    end
    if verdict and (name == path or kind ~= "raw" or owner == "" or owner == extension) then return verdict end
  end
end

return sidecar
