// Whether a message's score is on today's scale, which its fingerprint tells. Only then does it count.
coalesce(#1[#2.fp], '') CONTAINS #2.mark
