-- After these come the seated, and then pairs of a player and the expiry of its spent token.
local id, now, expires, retention, record, seats, joinable, listed, removeIfEmpty, seatedCount = unpack(ARGV, 1, 10)
local firstSeated, firstSpent = 11, 11 + seatedCount

local new = 1 - redis.call('EXISTS', open .. ':state:' .. id)
redis.call('HSET', open .. ':state:' .. id, 'record', record, 'expires', expires, 'seats', seats, 'joinable', joinable, 'listed', listed)
local s = session(id)

redis.call('DEL', s.seated)
s.taken = 0
for i = firstSeated, firstSpent - 1, 1000 do -- unpack is limited by Lua's stack
  s.taken = s.taken + redis.call('SADD', s.seated, unpack(ARGV, i, math.min(i + 999, firstSpent - 1)))
end

local spent = {}
for i = firstSpent, #ARGV, 2 do
  spent[ARGV[i]] = tonumber(ARGV[i + 1])
end
redis.call('ZREMRANGEBYSCORE', s.reserved, '-inf', now)
local reserved = redis.call('ZRANGE', s.reserved, 0, -1, 'WITHSCORES')
for i = 1, #reserved, 2 do
  local player = reserved[i]
  if spent[player] and tonumber(reserved[i + 1]) <= spent[player] or not s.joinable and not isSeated(s, player) then
    redis.call('ZREM', s.reserved, player)
  elseif not isSeated(s, player) then
    s.taken = s.taken + 1
  end
end

if removeIfEmpty == '1' and s.taken == 0 then
  remove(s)
  return {new, 1, 0}
end
count(s, retention)
redis.call('PEXPIRE', s.state, retention)
redis.call('PEXPIRE', s.seated, retention)
return {new, 0, s.taken}
