booking reference: PW-2207
