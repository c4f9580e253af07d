-- After these come the players.
local id, now, expires, retention, onlyIfHeld = unpack(ARGV, 1, 5)
local firstPlayer = 6

local function isLive(s)
  return s.record and s.expires > tonumber(now)
end

local function fullest(seats)
  while true do
    local first = redis.call('ZRANGEBYSCORE', open, seats, '+inf', 'LIMIT', 0, 1)[1]
    local s = first and session(first)
    if not s or isLive(s) then
      return s
    end
    redis.call('ZREM', open, first)
  end
end

local function lapse(s)
  local lapsed = redis.call('ZRANGEBYSCORE', s.reserved, '-inf', now)
  for _, player in ipairs(lapsed) do
    redis.call('ZREM', s.reserved, player)
    s.taken = s.taken - (isSeated(s, player) and 0 or 1)
  end
  if #lapsed > 0 then
    count(s, retention)
  end
end

local s = id ~= '' and session(id) or fullest(#ARGV - firstPlayer + 1)
if not s or not isLive(s) then
  return ''
end
lapse(s)

local needed, seen = 0, {}
for i = firstPlayer, #ARGV do
  needed = needed + ((seen[ARGV[i]] or holds(s, ARGV[i])) and 0 or 1)
  seen[ARGV[i]] = true
end
if needed > 0 and (onlyIfHeld == '1' or not s.joinable or s.taken + needed > s.seats) then
  return ''
end
for i = firstPlayer, #ARGV do
  redis.call('ZADD', s.reserved, 'GT', expires, ARGV[i])
end
redis.call('PEXPIRE', s.reserved, retention)
s.taken = s.taken + needed
count(s, retention)
return s.record
