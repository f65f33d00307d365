-- The verdict in a sidecar of format 1, which held it all. See docs/sidecars.md.
local claims = require "cb_claims"
local json = require "cb_json"
local lists = require "cb_lists"

local format1 = {}

local OURS, XMP, DARKTABLE = "urn:cullbridge:xmp/", "http://ns.adobe.com/xap/1.0/", "http://darktable.sf.net/"
local PICK = "http://ns.adobe.com/xmp/1.0/DynamicMedia/pick"

local as_table, as_text = json.as_table, json.as_text

-- What the sidecar shows now, and whether that is what the claim says was written.
local function shown(field, properties, dialect, claim)
  if field ~= "label" then
    local number = tonumber(as_text(properties[field == "stars" and XMP .. "Rating" or PICK])) or 0
    return number, number == claim.value
  elseif dialect == "lightroom" then
    local text = as_text(properties[XMP .. "Label"])
    return lists.has(claims.COLOURS, text:lower()) and text:lower() or text, text == as_text(claim.wrote)
  end
  local numbers, colours = as_table(properties[DARKTABLE .. "colorlabels"]), {}
  for _, number in ipairs(numbers) do colours[#colours + 1] = claims.COLOURS[(tonumber(number) or -1) + 1] end
  return table.concat(colours, ","), json.encode(numbers) == json.encode(as_table(claim.wrote))
end

local function read_claim(field, claim, properties, dialect)
  if type(claim) ~= "table" or not claims.is_valid(field, claim.value) then return nil end
  local result = { value = claim.value, origin = claim.origin, earlier = as_table(claim.earlier) }
  result.choice = claim.origin == "decided" and claim.value or nil
  if not properties then return result end
  local now, intact = shown(field, properties, dialect, claim)
  if intact then return result end
  local was = field == "label" and "" or tonumber(as_text(as_table(claim.replaced)[1])) or 0
  if claim.origin ~= "found" and (now == was or lists.has(result.earlier, now)) then
    result.returned = true -- perhaps only put back by a running editor
    return result
  end
  return claims.is_valid(field, now) and { value = now, origin = "found", earlier = result.earlier } or nil
end

local function read_claims(ledger, properties, editor)
  local found = {}
  for _, field in ipairs(claims.FIELDS) do
    found[field] = read_claim(field, as_table(ledger.claims)[field], properties, ledger.dialect)
  end
  -- Our label gone and one star: darktable saved what it had imported before our sidecar was there.
  local stars = found.stars
  if ledger.dialect == "darktable" and stars and stars.value == 1 and found.label and found.label.returned then
    found.stars = read_claim("stars", as_table(ledger.claims).stars)
    found.stars.returned = true
  end
  claims.fit(found, editor)
  for _, field in ipairs(editor == "lightroom" and { "stars", "flag" } or {}) do
    found[field] = found[field] or read_claim(field, as_table(ledger.offered)[field])
  end
  return found
end

-- Gives the photo's line as cullbridge.jsonl would have it, and its claims.
function format1.read(properties, editor)
  local function ours(name) return as_text(properties[OURS .. name]) end
  local ledger = json.decode(ours("Ledger"))
  if not ledger then return nil end
  local verdict = {
    bucket = ours("Bucket"), score = tonumber(ours("Score")), reasons = { ours("Reasons") },
    stack = ours("Stack"), rank = tonumber(ours("Rank")), stack_size = tonumber(ours("StackSize")),
  }
  return { photo = ours("Photo"), verdict = verdict, keywords = ledger.keywords },
    read_claims(ledger, properties, editor)
end

return format1
