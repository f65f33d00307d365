-- A photo's verdict, from Cullbridge's namespace in its sidecar.
local config = require "cb_config"
local json = require "cb_json"
local xmp = require "cb_xmp"

local sidecar = { COLOURS = { "red", "yellow", "green", "blue", "purple" } }

local VERSION = "1"
local OURS, XMP = "urn:cullbridge:xmp/", "http://ns.adobe.com/xap/1.0/"
local PHOTOSHOP, DARKTABLE = "http://ns.adobe.com/photoshop/1.0/", "http://darktable.sf.net/"
local PICK = "http://ns.adobe.com/xmp/1.0/DynamicMedia/pick"
local BUCKETS = { keep = true, maybe = true, reject = true }
local HIGHEST = { stars = 5, flag = 1 }

local function as_table(value)
  return type(value) == "table" and value or {}
end

local function as_text(value)
  return type(value) == "string" and value or ""
end

local function as_count(text)
  return #text < 10 and text:find("^%d+$") and tonumber(text) or 1
end

-- Two decimals, whatever locale the editor has set.
local function as_score(text)
  local whole, decimals = text:match("^([01])%.?(%d*)$")
  if not whole then return "" end
  local hundredths = math.floor((tonumber(whole .. (decimals .. "000"):sub(1, 3)) + 5) / 10)
  return string.format("%d.%02d", math.floor(hundredths / 100), hundredths % 100)
end

-- darktable hangs for good on a rating that is not a whole number, so nothing doubtful gets through.
local function valid(field, value)
  if field == "label" then return type(value) == "string" end
  return type(value) == "number" and value % 1 == 0 and value >= -1 and value <= HIGHEST[field]
end

function sidecar.has(list, value)
  for _, item in ipairs(list) do
    if item == value then return true end
  end
  return false
end

-- What the sidecar shows now, and whether that is what the claim says was written.
local function shown(field, properties, dialect, claim)
  if field ~= "label" then
    local number = tonumber(as_text(properties[field == "stars" and XMP .. "Rating" or PICK])) or 0
    return number, number == claim.value
  elseif dialect == "lightroom" then
    local text = as_text(properties[XMP .. "Label"])
    return sidecar.has(sidecar.COLOURS, text:lower()) and text:lower() or text, text == as_text(claim.wrote)
  end
  local colours = {}
  for _, number in ipairs(as_table(properties[DARKTABLE .. "colorlabels"])) do
    colours[#colours + 1] = sidecar.COLOURS[(tonumber(number) or -1) + 1]
  end
  return table.concat(colours, ","), json.encode(as_table(properties[DARKTABLE .. "colorlabels"]))
    == json.encode(as_table(claim.wrote))
end

local function read_claim(field, claim, properties, dialect)
  if type(claim) ~= "table" or not valid(field, claim.value) then return nil end
  local result = { value = claim.value, origin = claim.origin, earlier = as_table(claim.earlier) }
  if not properties then return result end
  local now, intact = shown(field, properties, dialect, claim)
  if intact then return result end
  local was = field == "label" and "" or tonumber(as_text(as_table(claim.replaced)[1])) or 0
  if claim.origin ~= "found" and (now == was or sidecar.has(result.earlier, now)) then
    result.returned = true -- perhaps only put back by a running editor
    return result
  end
  return valid(field, now) and { value = now, origin = "found", earlier = result.earlier } or nil
end

-- darktable has only the five colours, and Lightroom only one at a time. A label that came back other than we had set
-- it would pass for the photographer's correction.
local function fitted(claim, editor)
  local first = claim.value:match("^[^,]*")
  if not sidecar.has(sidecar.COLOURS, first) then
    return (editor == "lightroom" or claim.value == "") and claim or nil
  end
  local colours = {}
  for _, colour in ipairs(sidecar.COLOURS) do
    if ("," .. claim.value .. ","):find("," .. colour .. ",", 1, true) then colours[#colours + 1] = colour end
  end
  claim.value = editor == "lightroom" and first or table.concat(colours, ",")
  return claim
end

-- The marks as this editor has them: darktable rejects by a rating of -1, Lightroom by a flag.
local function read_claims(ledger, properties, editor)
  local claims = {}
  for _, field in ipairs { "stars", "label", "flag" } do
    claims[field] = read_claim(field, as_table(ledger.claims)[field], properties, ledger.dialect)
  end
  -- Our label gone and one star: darktable saved what it had imported before our sidecar was there.
  local stars, written = claims.stars, as_table(ledger.claims).stars
  if ledger.dialect == "darktable" and stars and stars.value == 1 and claims.label and claims.label.returned then
    claims.stars = read_claim("stars", written)
    claims.stars.returned = true
  end
  claims.label = claims.label and fitted(claims.label, editor)
  if editor == "darktable" then
    if claims.flag and claims.flag.value == -1 then claims.stars = claims.flag end
    claims.flag = nil
    return claims
  end
  if claims.stars and claims.stars.value == -1 then claims.flag, claims.stars = claims.stars, nil end
  for field in pairs(HIGHEST) do claims[field] = claims[field] or read_claim(field, as_table(ledger.offered)[field]) end
  return claims
end

-- The verdict, or nil. With nil comes true if a newer Cullbridge wrote it.
function sidecar.parse(text, editor)
  local properties = text:find(OURS, 1, true) and xmp.properties(text)
  if not properties then return nil end
  local function ours(name) return as_text(properties[OURS .. name]) end
  if ours("Version") ~= VERSION then return nil, ours("Version") ~= "" end
  local ledger = json.decode(ours("Ledger"))
  if not ledger then return nil end
  local keywords = {}
  for _, keyword in ipairs(as_table(ledger.keywords)) do
    if as_text(keyword) ~= "" then keywords[#keywords + 1] = keyword end
  end
  return {
    bucket = BUCKETS[ours("Bucket")] and ours("Bucket") or nil, -- a sidecar may carry keywords alone
    score = as_score(ours("Score")),
    reasons = ours("Reasons"),
    photo = ours("Photo"),
    stack = ours("Stack"),
    rank = as_count(ours("Rank")),
    size = as_count(ours("StackSize")),
    claims = read_claims(ledger, properties, editor),
    keywords = keywords,
    extension = as_text(properties[PHOTOSHOP .. "SidecarForExtension"]):lower(),
  }
end

-- The path without its extension, and "raw", "bitmap" or nil.
function sidecar.split(path)
  local stem, extension = path:match("^(.*)%.([^./\\]*)$")
  extension = (extension or ""):lower()
  return stem or path, config.kinds[extension], extension
end

-- Each editor's own sidecar comes first, and the other's stands in for it.
function sidecar.read(editor, path)
  local stem, kind, extension = sidecar.split(path)
  if not kind then return nil end
  for _, name in ipairs(editor.name == "lightroom" and kind == "raw" and { stem, path } or { path, stem }) do
    local verdict, newer = sidecar.parse(editor.read(name .. ".xmp") or editor.read(name .. ".XMP") or "", editor.name)
    if newer then return nil, true end
    if verdict and (name == path or kind ~= "raw" or verdict.extension == "" or verdict.extension == extension) then
      return verdict
    end
  end
end

return sidecar
