local id, player, retention = unpack(ARGV)
local s = session(id)
if s.record and redis.call('SREM', s.seated, player) + redis.call('ZREM', s.reserved, player) > 0 then
  s.taken = s.taken - 1
  count(s, retention)
end
return 0
