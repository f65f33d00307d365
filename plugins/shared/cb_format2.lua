-- The verdicts in a folder's cullbridge.jsonl. See docs/sidecars.md.
local claims = require "cb_claims"
local json = require "cb_json"

local format2 = { FILE = "cullbridge.jsonl", MAX_BYTES = 2 ^ 28 }

local as_table = json.as_table

-- Each photo's lines, oldest first and not yet parsed, and the `scale` that says what stars and labels mean.
function format2.index(text)
  local file, from = { lines = {} }, 1
  while from <= #text do
    local ending = text:find("\n", from, true) or #text + 1
    local line = text:sub(from, ending - 1)
    local photo = line:match('^{"photo": ?"([^"]*)"')
    if photo then
      file.lines[photo] = file.lines[photo] or {}
      table.insert(file.lines[photo], line)
    elseif line:find('^{"format"') then
      local header = json.decode(line) or {}
      if type(header.stars) == "table" and type(header.labels) == "table" then file.scale = header end
    end
    from = ending + 1
  end
  return file
end

local function read_claim(field, line)
  local own, ours = as_table(as_table(line.own)[field]), as_table(line.ours)[field]
  local claim = { earlier = as_table(as_table(line.earlier)[field]), choice = tonumber(own.at) }
  if claims.is_valid(field, own.value) then
    claim.value = own.value
    claim.origin = own.doubtful and "doubtful" or own.origin == "decided" and "decided" or "found"
  elseif claims.is_valid(field, ours) then
    claim.value, claim.origin = ours, "verdict"
  elseif claim.choice or #claim.earlier > 0 or field == "label" then
    claim.value, claim.origin = field == "label" and "" or 0, "verdict"
  end
  return claim.origin and claim
end

-- Gives the photo's last whole line, and its claims.
function format2.read(file, photo, editor)
  local lines, line = file.lines[photo] or {}, nil
  for index = #lines, 1, -1 do line = line or json.decode(lines[index]) end
  if not line then return nil end
  local found = {}
  for _, field in ipairs(line.verdict and claims.FIELDS or {}) do found[field] = read_claim(field, line) end
  local stars, flag = found.stars, found.flag
  if stars and flag and editor == "darktable" then -- they are one mark there
    stars.choice = (stars.choice or flag.choice) and math.max(stars.choice or 0, flag.choice or 0)
    flag.choice, flag.earlier = stars.choice, stars.earlier
    if flag.origin == "verdict" and stars.origin ~= "verdict" then found.flag = nil end
  end
  return line, claims.fit(found, editor)
end

return format2
