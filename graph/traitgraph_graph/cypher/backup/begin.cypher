// Written first, so that whoever finds it knows that the store is not whole.
CREATE (:TgRestore {state: 'loading'})
