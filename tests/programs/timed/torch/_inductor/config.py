helps = False
hurts = False
breaks = False
