-- Changes to the library, made so that darktable's window cannot trip over them.
--
-- Lua runs on a thread of its own, and the window answers each change on another, without a lock: it can read what the
-- next change frees, and 4.2 and 5.0 both crash after some thousands. On the window's thread there is no such race.
local dt = require "darktable"

local window = {}

local TURN = 0.1 -- seconds for which the window may stand still

-- darktable wraps some functions to run on the window's thread. The wrapper keeps the function, then its name and line.
local carrier = dt.gui.action
local _, carried = debug.getupvalue(carrier, 1)
local is_wrapper = type(carried) == "function" and math.type((select(2, debug.getupvalue(carrier, 3)))) == "integer"

-- Work on that thread holds Lua's lock. If darktable handles its waiting events meanwhile, another task's call to the
-- window hangs it for good. No change made from Lua does that, but from 5.0 the rating and label keys do.
window.version = dt.configuration.api_version_major * 100 + dt.configuration.api_version_minor
window.can_press_keys = is_wrapper and window.version < 904

-- A call to the window hangs darktable once that has closed. It wakes no sleeping task then.
function window.stop_if_closing()
  while dt.control.ending do dt.control.sleep(1000) end
end

-- `work` must not sleep. Every darktable up to 5.6 has the wrapper.
function window.run(work)
  window.stop_if_closing()
  if not is_wrapper then return work() end
  debug.setupvalue(carrier, 1, function(...)
    if ... then return carried(...) end -- another script's call, made before our turn came
    debug.setupvalue(carrier, 1, carried)
    work()
  end)
  carrier()
end

-- Makes one change for each item. `between` is called before each turn, and ends the work by giving false.
function window.each(list, change, between)
  local done = 0
  while done < #list and not (between and between(done) == false) do
    window.run(function()
      local deadline = is_wrapper and os.clock() + TURN or 0
      repeat
        done = done + 1
        change(list[done])
      until done == #list or os.clock() > deadline
    end)
    dt.control.sleep(1)
  end
end

return window
