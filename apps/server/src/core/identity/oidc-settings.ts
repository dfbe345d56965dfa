import * as z from "zod";
import { Role } from "../../platform/database/prisma.ts";

const LOOPBACK_HOSTS = ["127.0.0.1", "[::1]", "localhost"];
/** Microsoft Entra ID's shared endpoints. */
const MULTI_TENANT_ISSUER = /^https?:\/\/[^/]+\/(common|organizations|consumers)(\/|$)/i;

const groupRule = z.strictObject({
  /** A group's name. One that ends in `*` matches any ending, which is then a school's or district's id. */
  group: z.string().min(1),
  role: z.enum(Role),
  schoolIds: z.array(z.string()).default([]),
  districtId: z.string().min(1).optional(),
});

export const oidcSettingsSchema = z.strictObject({
  issuer: z
    .url()
    .refine((issuer) => {
      const url = URL.canParse(issuer) && new URL(issuer);
      return url && (url.protocol === "https:" || LOOPBACK_HOSTS.includes(url.hostname));
    }, "must be an https address")
    .refine(
      (issuer) => !MULTI_TENANT_ISSUER.test(issuer),
      "must name one tenant, since this issuer admits any",
    ),
  clientId: z.string().min(1),
  scope: z.string().default("openid email profile"),
  /** Chosen from the provider's metadata unless given. */
  clientAuthentication: z.enum(["client_secret_basic", "client_secret_post"]).optional(),
  subjectClaim: z.string().min(1).default("sub"),
  emailClaim: z.string().min(1).default("email"),
  groupsClaim: z.string().default("groups"),
  teacherIdClaim: z.string().default("teacher_id"),
  /** For a provider that controls its users' addresses but does not send `email_verified: true`. */
  trustEmail: z.boolean().default(false),
  groups: z.array(groupRule).default([]),
});

export type OidcSettings = z.output<typeof oidcSettingsSchema> & { readonly clientSecret?: string };
