-- JSON, which neither editor's Lua has. null reads as nil, and an empty table is written as an object.
local json = {}

local MAX_BYTES, MAX_DEPTH = 16 * 2 ^ 20, 64
local ESCAPES = { b = "\b", f = "\f", n = "\n", r = "\r", t = "\t", ['"'] = '"', ["\\"] = "\\", ["/"] = "/" }

function json.utf8(code)
  if code < 0x80 then return string.char(code) end
  local bytes, room = "", 0x40
  while code >= room do
    bytes = string.char(0x80 + code % 0x40) .. bytes
    code, room = math.floor(code / 0x40), math.floor(room / 2)
  end
  return string.char(0x100 - 2 * room + code) .. bytes
end

local function escape(character)
  return string.format("\\u%04x", character:byte())
end

-- Keys are sorted, so equal tables give equal text.
function json.encode(value)
  if type(value) == "string" then
    return '"' .. value:gsub('[\\"]', "\\%0"):gsub("[^ -\255]", escape) .. '"'
  elseif type(value) == "number" then
    return (string.format("%.17g", value):gsub(",", ".")) -- the editor may have set a locale
  elseif type(value) ~= "table" then
    return value == nil and "null" or tostring(value)
  end
  local parts = {}
  if #value > 0 then
    for index, item in ipairs(value) do parts[index] = json.encode(item) end
    return "[" .. table.concat(parts, ",") .. "]"
  end
  for key, item in pairs(value) do parts[#parts + 1] = json.encode(key) .. ":" .. json.encode(item) end
  table.sort(parts)
  return "{" .. table.concat(parts, ",") .. "}"
end

local function skip(text, at)
  return text:find("[^ \t\r\n]", at) or #text + 1
end

local function read_string(text, at)
  local parts = {}
  while true do
    local stop = assert(text:find('["\\]', at))
    parts[#parts + 1] = text:sub(at, stop - 1)
    if text:sub(stop, stop) == '"' then return table.concat(parts), stop + 1 end
    local digits = text:match("^u(%x%x%x%x)", stop + 1)
    if digits then
      local code, low = tonumber(digits, 16), text:match("^\\u([dD][c-fC-F]%x%x)", stop + 6)
      at = stop + 6
      if low and code >= 0xD800 and code < 0xDC00 then
        code, at = 0x10000 + (code - 0xD800) * 0x400 + tonumber(low, 16) - 0xDC00, at + 6
      end
      parts[#parts + 1] = json.utf8(code)
    else
      parts[#parts + 1], at = assert(ESCAPES[text:sub(stop + 1, stop + 1)]), stop + 2
    end
  end
end

local function read(text, at, depth)
  at = skip(text, at)
  local opening = text:sub(at, at)
  if opening == '"' then return read_string(text, at + 1) end
  local closing = opening == "{" and "}" or opening == "[" and "]"
  if not closing then
    local word = assert(text:match("^[0-9a-zE.+-]+", at))
    if word == "null" then return nil, at + #word end
    if word == "true" or word == "false" then return word == "true", at + #word end
    assert(not word:find("^%-?0%d") and not (word .. " "):find("%.%D")) -- Lua alone allows 01 and 1.
    return assert(word:find("^%-?%d[%d.eE+-]*$") and tonumber(word)), at + #word
  end
  assert(depth < MAX_DEPTH)
  local result, count = {}, 0
  at = skip(text, at + 1)
  while text:sub(at, at) ~= closing do
    if count > 0 then at = assert(text:match("^,[ \t\r\n]*()", at)) end
    count = count + 1
    local key = count
    if closing == "}" then
      key, at = read_string(text, assert(text:match('^"()', at)))
      at = assert(text:match("^[ \t\r\n]*:()", at))
    end
    result[key], at = read(text, at, depth + 1)
    at = skip(text, at)
  end
  return result, at + 1
end

-- The table that the text holds, or nil if it holds anything else or there is no text.
function json.decode(text)
  if not text or #text > MAX_BYTES then return nil end
  local ok, value, at = pcall(read, text, 1, 0)
  return ok and type(value) == "table" and skip(text, at) > #text and value or nil
end

-- For values that should be of these types, and may be anything.
function json.as_table(value) return type(value) == "table" and value or {} end
function json.as_text(value) return type(value) == "string" and value or "" end

return json
