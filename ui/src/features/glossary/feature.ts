import { BookOpen } from "lucide-react";
import { lazy } from "react";
import type { Feature } from "@/app/feature";

export default {
  screens: [
    {
      id: "glossary",
      title: "Glossary",
      icon: BookOpen,
      order: 20,
      component: lazy(() => import("./GlossaryScreen")),
    },
  ],
  settings: [{ id: "glossary", order: 15, component: lazy(() => import("./CapPanel")) }],
  databaseBanners: [
    { id: "terms", order: 50, adminOnly: true, component: lazy(() => import("./Attention")) },
  ],
  tableSections: [{ id: "terms", order: 30, component: lazy(() => import("./TableTerms")) }],
} satisfies Feature;
